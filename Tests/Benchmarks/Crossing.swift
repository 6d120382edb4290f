import Foundation
import Tidings

/// Each contender carries messages from the main actor to a task, or from a thread to that actor.
@MainActor
func benchmarkCrossing() async {
  @Sendable func consume(_ stream: AsyncStream<Int>, isolation: isolated (any Actor)? = #isolation)
    async
  {
    for await message in stream { sink.pointee &+= message }
  }

  let bareOut: Work = { count in
    let (stream, continuation) = AsyncStream.makeStream(of: Int.self)
    let consumer = Task.detached { await consume(stream) }
    for message in 0..<count { continuation.yield(message) }
    continuation.finish()
    await consumer.value
  }
  let out: Work = { count in
    let messenger = Messenger<Int>()
    let stream = messenger.messages()
    let consumer = Task.detached { await consume(stream) }
    for message in 0..<count { send(message, on: messenger) }
    messenger.stopBeingObserved()
    await consumer.value
  }
  let bareIn: Work = { count in
    let (stream, continuation) = AsyncStream.makeStream(of: Int.self)
    Thread.detachNewThread {
      for message in 0..<count { continuation.yield(message) }
      continuation.finish()
    }
    await consume(stream)
  }
  let mailbox: Work = { count in
    let (messenger, listener) = (Messenger<Int>(), Listener())
    let mailbox = Mailbox(to: messenger)
    await withCheckedContinuation { done in
      listener.observe(messenger) { if $0 == count - 1 { done.resume() } }
      Thread.detachNewThread { for message in 0..<count { mailbox.post(message) } }
    }
    withExtendedLifetime((messenger, listener)) {}
  }

  let times = await measure([out, bareOut, mailbox, bareIn].map { ($0, 20_000) })
  row("Across actors, per message", "Tidings", "AsyncStream", "ratio")
  row("out through messages()", time(times[0]), time(times[1]), ratio(times[0], to: times[1]))
  row("in through a Mailbox", time(times[2]), time(times[3]), ratio(times[2], to: times[3]))
}
