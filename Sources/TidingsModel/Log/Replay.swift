/// Gives what a member held earlier in an action, by taking later records back in a copy of its value.
package final class Replay {
  private let commits: Few<Commit>
  private lazy var records = Dictionary(grouping: commits.flatMap(\.records)) {
    ObjectIdentifier($0.target.source)
  }
  /// For each member, a value and how many of its records have led to that.
  private var copies: [ObjectIdentifier: (count: Int, value: Any)] = [:]

  init(_ commits: Few<Commit>) { self.commits = commits }

  package func hasRecords(after time: Int) -> Bool { time < commits.last?.time ?? 0 }

  package func value(of source: any MemberSource, after time: Int) -> Any {
    let key = ObjectIdentifier(source)
    guard hasRecords(after: time), let records = records[key] else { return source.anyValue }
    let target = partition(records.indices) { records[$0].time <= time }
    if target == records.count { return source.anyValue }
    var (count, value) = copies.removeValue(forKey: key) ?? (records.count, source.anyValue)
    while count != target {
      let isBack = count > target
      records[isBack ? count - 1 : count].replay(on: &value, isBack: isBack)
      count += isBack ? -1 : 1
    }
    copies[key] = (count, value)
    return value
  }
}
