import Foundation
import TidingsJSON

private final class Archive: VarContainer {
  let entries = Var<[String: [Int]]>([:])
}

func benchmarkScaling() async {
  row("Ten times the work", "10,000", "100,000", "ratio")
  func compare(_ name: String, _ prepare: (Int) -> () async -> Void) async {
    let contenders = [10_000, 100_000].map { size -> (Work, Int) in
      let run = prepare(size)
      return ({ _ in await run() }, 1)
    }
    let times = await measure(contenders, rounds: 9)
    let cells = times.map { String(format: "%.2f ms", $0 / 1e6) }
    row(name, cells[0], cells[1], ratio(times[1], to: times[0]))
  }
  await compare("one send to that many observers") { size in
    let work = messengerSends(observers: size)
    return { work(1) }
  }
  await compare("a backlog of that many messages") { size in
    let (messenger, listener) = (Messenger<Int>(), Listener())
    listener.observe(messenger) { [unowned messenger] message in
      if message == 0 { for next in 1...size { messenger.send(next) } }
    }
    return { withExtendedLifetime(listener) { messenger.send(0) } }
  }
  await compare("observers made and released") { size in { observeAndRelease(size) } }
  await compare("sources observed, then stopped one by one") { size in
    {
      let (listener, sources) = (Listener(), (0..<size).map { _ in Messenger<Int>() })
      for source in sources { listener.observe(source) { _ in } }
      for source in sources { listener.stopObserving(source) }
    }
  }
  await compare("entries restored from JSON") { size in
    let entries = (0..<size).map { "\"key\($0)\":[\($0),1]" }.joined(separator: ",")
    let json = Data("{\"entries\":{\(entries)}}".utf8)
    return { try! Archive().restore(fromJSON: json) }
  }
}
