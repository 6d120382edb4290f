import Tidings

/// Each transform passes on every message, to one handler.
func benchmarkTransforms() async {
  let sink = sink
  func chain(_ begin: (ObservationTransformer<Int>, Messenger<Int>) -> Void, onOther: Bool = false)
    -> Work
  {
    let (source, other, listener) = (Messenger<Int>(), Messenger<Int>(), Listener())
    begin(listener.observe(source), other)
    return sends(on: onOther ? other : source, after: source, keeping: [listener, other])
  }
  func shared(
    _ make: (Messenger<Int>, Messenger<Int>) -> Messenger<Int>, onOther: Bool = false
  ) -> Work {
    let (source, other, listener) = (Messenger<Int>(), Messenger<Int>(), Listener())
    let transform = make(source, other)
    listener.observe(transform) { sink.pointee &+= $0 }
    return sends(on: onOther ? other : source, after: source, keeping: [listener, transform])
  }
  func compare(_ name: String, _ chained: @escaping Work, _ source: @escaping Work) async {
    let (map, mapper) = (
      chain { chain, _ in chain.map { $0 &+ 1 }.receive { sink.pointee &+= $0 } },
      shared { source, _ in source.map { $0 &+ 1 } }
    )
    let times = await measure([chained, map, source, mapper].map { ($0, 200_000) })
    row(
      name, time(times[0]), ratio(times[0], to: times[1]), time(times[2]),
      ratio(times[2], to: times[3]))
  }
  row("A send through a transform", "observation", "against map", "source", "against map")
  await compare(
    "map", chain { chain, _ in chain.map { $0 &+ 1 }.receive { sink.pointee &+= $0 } },
    shared { source, _ in source.map { $0 &+ 1 } })
  await compare(
    "scan", chain { chain, _ in chain.scan(0, &+).receive { sink.pointee &+= $0 } },
    shared { source, _ in source.scan(0, &+) })
  await compare(
    "prefix", chain { chain, _ in chain.prefix(.max).receive { sink.pointee &+= $0 } },
    shared { source, _ in source.prefix(.max) })
  await compare(
    "dropFirst", chain { chain, _ in chain.dropFirst().receive { sink.pointee &+= $0 } },
    shared { source, _ in source.dropFirst() })
  await compare(
    "removeDuplicates(by:)",
    chain { chain, _ in chain.removeDuplicates(by: ==).receive { sink.pointee &+= $0 } },
    shared { source, _ in source.removeDuplicates(by: ==) })
  await compare(
    "merge", chain({ $0.merge(with: $1).receive { sink.pointee &+= $0 } }, onOther: true),
    shared({ $0.merge(with: $1) }, onOther: true))
  await compare(
    "switchMap",
    chain(
      { chain, other in chain.switchMap { _ in other }.receive { sink.pointee &+= $0 } },
      onOther: true), shared({ source, other in source.switchMap { _ in other } }, onOther: true))
}

private func sends(
  on target: Messenger<Int>, after first: Messenger<Int>, keeping kept: [AnyObject]
)
  -> Work
{
  first.send(0)
  return { count in
    for message in 0..<count { send(message, on: target) }
    withExtendedLifetime((first, kept)) {}
  }
}
