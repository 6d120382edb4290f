import HeapProbe
import Tidings

/// The bytes that `make` leaves allocated, per item. The array that holds them is not counted.
func bytesEach<Item>(_ make: () -> Item) -> String {
  let count = 100_000
  var items: [Item] = []
  items.reserveCapacity(count)
  let before = heap_bytes_in_use()
  for _ in 0..<count { items.append(make()) }
  let bytes = heap_bytes_in_use() - before
  withExtendedLifetime(items) {}
  return "\(bytes / Int64(count)) B"
}

func benchmarkMemory() async {
  row("Memory", "Tidings")
  row("a Var<Int>", bytesEach { Var(0) })
  let (messenger, listener, sink) = (Messenger<Int>(), Listener(), sink)
  row("an observation", bytesEach { listener.observe(messenger) { sink.pointee &+= $0 } })
  row(
    "an observation, with its observer",
    bytesEach {
      let listener = Listener()
      listener.observe(messenger) { sink.pointee &+= $0 }
      return listener
    })
  guard heap_counts_allocations() else { return }
  let senders = [
    ("sends", messengerSends(observers: 10)), ("sets", variableSets()), ("chains", chainSends()),
  ]
  for (name, work) in senders {
    work(10)
    let before = heap_allocation_count()
    work(100_000)
    let allocations = heap_allocation_count() - before
    row("allocations in 100,000 \(name)", "\(allocations)")
  }
}
