import Tidings

/// An observed Var and its observer, which have names if `number` is given.
private func observedVar(named number: Int?) -> (Var<Int>, Listener) {
  let (variable, listener, sink) = (Var(-1), Listener(), sink)
  if let number {
    variable.named("a Var with a long name, \(number)")
    listener.named("an observer with a long name, \(number)")
  }
  listener.observe(variable) { sink.pointee &+= $0.new }
  return (variable, listener)
}

private func sets(named number: Int?) -> (Int) -> Void {
  let (variable, listener) = observedVar(named: number)
  return { count in
    for value in 0..<count { set(variable, to: value) }
    withExtendedLifetime(listener) {}
  }
}

func benchmarkInspection() async {
  row("The Inspector", "used", "not used", "ratio")
  func compare(_ name: String, _ used: @escaping Work, _ unused: @escaping Work, count: Int) async {
    let times = await measure([(used, count), (unused, count)])
    row(name, time(times[0]), time(times[1]), ratio(times[0], to: times[1]))
  }
  await compare("set a named Var", sets(named: 1), sets(named: nil), count: 300_000)
  let work = sets(named: 1)
  await compare(
    "set it inside Inspector.trace", { count in _ = Inspector.trace { work(count) } },
    sets(named: nil), count: 300_000)
  await compare(
    "make and name a Var and its observer",
    { for number in 0..<$0 { extendLifetime(observedVar(named: number)) } },
    { for _ in 0..<$0 { extendLifetime(observedVar(named: nil)) } }, count: 10_000)
  row("their memory", bytesEach { observedVar(named: 1) }, bytesEach { observedVar(named: nil) })
}
