import HeapProbe
import Observation
import TidingsBridge

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@Observable
private final class Model {
  var count = -1
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@MainActor
func benchmarkTracking() async {
  let (listener, sink) = (Listener(), sink)

  let plainModel = Model()
  let byHand: Work = { count in
    for value in 0..<count {
      withObservationTracking {
        sink.pointee &+= plainModel.count
      } onChange: {
        Benchmarks.sink.pointee &+= 1
      }
      plainModel.count = value
    }
  }

  let variable = Var(-1)
  let doubled = Derived { variable.value &* 2 }
  listener.observe(doubled) { sink.pointee &+= $0.new }
  let derived: Work = { count in for value in 0..<count { set(variable, to: value) } }

  let model = Model()
  listener.observe(tracking: { model.count }) { sink.pointee &+= $0.new }
  let tracked: Work = { count in for value in 0..<count { withBatch { model.count = value } } }

  let times = await measure([(derived, 20_000), (tracked, 5_000), (byHand, 5_000)])
  withExtendedLifetime(doubled) {}
  row("Tracking", "Tidings", "by hand", "ratio")
  row(
    "set a Var with one observed Derived", time(times[0]), time(times[2]),
    ratio(times[0], to: times[2]))
  row(
    "a batched change through a tracker", time(times[1]), time(times[2]),
    ratio(times[1], to: times[2]))

  print()
  row("Left on an idle model", "Tidings")
  let idle = Model()
  var before = heap_bytes_in_use()
  for _ in 0..<100_000 { listener.observe(tracking: { idle.count }) { _ in }.cancel() }
  row("by 100,000 ended trackers", "\(heap_bytes_in_use() - before) B")
  let trigger = Var(-1)
  listener.observe(tracking: { idle.count &+ trigger.value }) { _ in }
  before = heap_bytes_in_use()
  for value in 0..<100_000 { withBatch { trigger <- value } }
  row("by 100,000 reruns that a Var caused", "\(heap_bytes_in_use() - before) B")
  withExtendedLifetime(listener) {}
}
