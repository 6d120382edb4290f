import Foundation
import TidingsBridge
import TidingsJSON

private final class Archive: VarContainer {
  let entries = Var<[String: [Int]]>([:])
}

func benchmarkScaling() async {
  row("Ten times the work", "10,000", "100,000", "ratio")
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
  await compare("appends to an observed array in one batch") { size in
    let (lines, listener) = (Var<[Int]>([]), Listener())
    listener.observe(lines) { sink.pointee &+= $0.new.count }
    return {
      lines <- []
      withBatch { for line in 0..<size { lines.value.append(line) } }
      withExtendedLifetime(listener) {}
    }
  }
  await compare("stale Deriveds dropped and taken up again") { size in
    let (cells, isShown) = ((0..<size).map { _ in Var(0) }, Var(true))
    let total = Derived { cells.reduce(0) { $0 + $1.value } }
    let rows = (0..<size).map { row in Derived { total.value + row } }
    let page = Derived { isShown.value ? rows.map(\.value) : [] }
    return {
      for shown in [false, true] {
        cells[0].value += 1
        isShown <- shown
        sink.pointee &+= page.value.count
      }
    }
  }
  await compare("batches over as many stale trackers") { size in
    let counter = Var(0)
    let trackers = (0..<size).map { _ in Tracker.manual { counter.value } }
    return {
      for _ in 0..<size { withBatch { counter.value += 1 } }
      for tracker in trackers { sink.pointee &+= tracker.value }
    }
  }
  await compare("properties of one registrar read") { size in
    {
      let table = Table()
      for index in 0..<size { sink.pointee &+= table[index] }
    }
  }
  await compareOnTheMainActor()
}

private final class Table {
  private let registrar = TrackingRegistrar()

  subscript(index: Int) -> Int {
    registrar.access(self, keyPath: \.[index])
    return index
  }
}

@MainActor private func compareOnTheMainActor() async {
  await compare("bodies that read one total of as many Vars") { size in
    let (cells, listener) = ((0..<size).map { _ in Var(0) }, Listener())
    let total = Derived { cells.reduce(0) { $0 + $1.value } }
    for _ in 0..<size { listener.track(listener) { _, _ in sink.pointee &+= total.value } }
    return { withExtendedLifetime(listener) { withBatch { cells[0].value += 1 } } }
  }
  await compare("bindings added, and found by name") { size in
    {
      let listener = Listener()
      for row in 0..<size { listener.addTrackedBinding(named: "\(row)") { _ in } }
      for row in 0..<size { listener.trackedBinding(named: "\(row)")?.cancel() }
    }
  }
}
