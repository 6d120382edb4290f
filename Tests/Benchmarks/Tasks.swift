import HeapProbe
import Tidings
import TidingsTesting

/// Sends `count` messages in bursts, and waits after each until all have been handled.
private nonisolated(nonsending) func sendInBursts(
  _ count: Int, of length: Int, by send: (Int) -> Void, to consumer: Consumer
) async {
  for start in stride(from: 0, to: count, by: length) {
    await withCheckedContinuation { done in
      consumer.awaited = (start + length - 1, done)
      for message in start..<start + length { send(message) }
    }
  }
}

/// Invariant for Sendable: it is used on one actor.
private final class Consumer: @unchecked Sendable {
  var awaited: (message: Int, done: CheckedContinuation<Void, Never>)?

  func handle(_ message: Int) {
    sink.pointee &+= message
    if message == awaited?.message { awaited.take()?.done.resume() }
  }
}

private func throughStream(_ count: Int, burst: Int, on actor: isolated any Actor) async {
  let (consumer, (stream, feed)) = (Consumer(), AsyncStream.makeStream(of: Int.self))
  let loop = Task {
    _ = actor
    for await message in stream { consumer.handle(message) }
  }
  await sendInBursts(count, of: burst, by: { feed.yield($0) }, to: consumer)
  feed.finish()
  await loop.value
}

private actor Worker {
  func throughTask(_ count: Int, burst: Int) async {
    let (consumer, messenger, listener) = (Consumer(), Messenger<Int>(), Listener())
    listener.observe(messenger).task(.serial, with: self) { consumer.handle($1) }
    await sendInBursts(count, of: burst, by: { send($0, on: messenger) }, to: consumer)
    withExtendedLifetime(listener) {}
  }
}

@MainActor private func throughTask(_ count: Int, burst: Int) async {
  let (consumer, messenger, listener) = (Consumer(), Messenger<Int>(), Listener())
  listener.observe(messenger).task(.serial) { consumer.handle($0) }
  await sendInBursts(count, of: burst, by: { send($0, on: messenger) }, to: consumer)
  withExtendedLifetime(listener) {}
}

@MainActor
func benchmarkTasks() async {
  let worker = Worker()
  row("A .serial task, per message", "Tidings", "AsyncStream", "ratio")
  for (burst, count) in [(1, 1000), (2000, 2000), (20_000, 20_000)] {
    let contenders: [Work] = [
      { await throughTask($0, burst: burst) },
      { await throughStream($0, burst: burst, on: MainActor.shared) },
      { await worker.throughTask($0, burst: burst) },
      { await throughStream($0, burst: burst, on: worker) },
    ]
    let times = await measure(contenders.map { ($0, count) }, rounds: 9)
    for (name, own, bare) in [("main actor", times[0], times[1]), ("actor", times[2], times[3])] {
      row("\(name), bursts of \(burst)", time(own), time(bare), ratio(own, to: bare))
    }
  }

  print()
  row("Peak heap growth under .latest", "100,000", "1,000,000")
  for burst in [1_000_000, 20] {
    let peaks = [
      await peakUnderLatest(100_000, burst: burst), await peakUnderLatest(1_000_000, burst: burst),
    ]
    row(burst > 100 ? "in one turn" : "\(burst) in each turn", "\(peaks[0]) B", "\(peaks[1]) B")
  }

  guard #available(macOS 13, iOS 16, tvOS 16, watchOS 9, *) else { return }
  print()
  row("Merged by a debounce, then flushed", "10,000", "100,000", "ratio")
  await compareDebounced("updates") {
    Var(0)
  } edit: {
    $0.value += 1
  }
  await compareDebounced("list changes") {
    VarList<Int>()
  } edit: {
    $0.append($0.count)
  }
}

/// Each run waits until it is cancelled, as a search does while someone types.
@MainActor private func peakUnderLatest(_ count: Int, burst: Int) async -> Int64 {
  let (messenger, listener) = (Messenger<Int>(), Listener())
  let handle = listener.observe(messenger).task(.latest) { _ in
    let (never, feed) = AsyncStream.makeStream(of: Void.self)
    for await _ in never {}
    feed.finish()
  }
  let before = heap_bytes_in_use()
  var peak: Int64 = 0
  for message in 1...count {
    send(message, on: messenger)
    if message.isMultiple(of: 1000) { peak = max(peak, heap_bytes_in_use() - before) }
    if message.isMultiple(of: burst) { await Task.yield() }
  }
  listener.stopObserving()
  await handle.flush()
  return peak
}

@available(macOS 13, iOS 16, tvOS 16, watchOS 9, *)
@MainActor private func compareDebounced<Source: MessageSource>(
  _ name: String, _ make: @escaping @MainActor () -> Source,
  edit: @escaping @MainActor (Source) -> Void
) async {
  @MainActor func run(_ count: Int) async {
    let (source, listener) = (make(), Listener())
    let handle = listener.observe(source).debounce(for: .seconds(1), clock: ManualClock()) { _ in
      sink.pointee &+= 1
    }
    for _ in 0..<count { edit(source) }
    await handle.flush()
    withExtendedLifetime((source, listener)) {}
  }
  let times = await measure(
    [({ _ in await run(10_000) }, 1), ({ _ in await run(100_000) }, 1)], rounds: 9)
  row(name, milliseconds(times[0]), milliseconds(times[1]), ratio(times[1], to: times[0]))
}
