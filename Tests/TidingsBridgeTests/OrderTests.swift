import Testing
import TidingsBridge

/// The order of trackers and bodies that are due together: T2.
///
/// Observation calls back in hash order. Forty of each can't come out in order by chance.
@MainActor @Suite struct OrderTests {
  let ann = Person("ann")
  let fixture = Fixture()
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  var model: Model { fixture { Model() } }
  let indices = Array(0..<40)

  /// Starts a tracker and a body for each index, and returns what they log after their first run.
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  private func follow(_ read: @escaping (Int) -> Int) -> (sends: Shared<[Int]>, runs: Shared<[Int]>)
  {
    let (sends, runs) = (Shared<[Int]>([]), Shared<[Int]>([]))
    for index in indices {
      ann.observe(tracking: { read(index) }) { _ in sends.update { $0.append(index) } }
      ann.track(model) { event, _ in
        _ = read(index)
        if event.kind == .didSet { runs.update { $0.append(index) } }
      }
    }
    return (sends, runs)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [true, false])
  func oneWriteReachesTheOldestFirst(isBatched: Bool) async {
    let (sends, runs) = follow { [model] _ in model.count }
    for count in 1...3 {
      if isBatched { withBatch { model.count = count } } else { model.count = count }
      await nextTurn()
    }
    #expect(sends.value == indices + indices + indices)
    #expect(runs.value == indices + indices + indices)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [true, false])
  func orderOfWritesDoesNotMatter(isBatched: Bool) async {
    let variables = indices.map { _ in Var(0) }
    let (sends, runs) = follow { variables[$0].value }
    let write = { for variable in variables.reversed() { variable <- 1 } }
    if isBatched { withBatch(write) } else { write() }
    await nextTurn()
    #expect(sends.value == indices && runs.value == indices)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func batchOnAnotherThreadReachesTheOldestFirst() async {
    let (sends, runs) = follow { [model] _ in model.count }
    let confined = Confined(model)
    blockingOnThread { withBatch { confined.value.count = 1 } }
    await nextTurn()
    #expect(sends.value == indices)
    // A run that overlaps another test's batch is repeated afterwards (T6).
    #expect(runs.value.starts(with: indices))
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodiesRunBeforeTheMessagesOfTheirBatch() {
    var log: [String] = []
    ann.observe(tracking: { [model] in model.count }) { log.append("handler \($0.new)") }
    ann.track(model) { log.append("body \($1.count)") }
    withBatch { model.count = 1 }
    #expect(log == ["body 0", "body 1", "handler 1"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [true, false])
  func nestedTrackerSendsLastOnlyAsABatchEnds(isBatched: Bool) async {
    var log: [String] = []
    ann.track(model) { [weak ann] _, model in
      ann?.observe(tracking: { model.count }) { _ in log.append("nested") }
    }
    ann.observe(tracking: { [model] in model.count }) { _ in log.append("plain") }
    if isBatched { withBatch { model.count = 1 } } else { model.count = 1 }
    await nextTurn()
    #expect(log == (isBatched ? ["plain", "nested"] : ["nested", "plain"]))
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func eachActorRunsItsOwnInOrder() async {
    actor Reader: Observer {
      let receiver = Receiver()
      var log: [Int] = []

      func follow(_ model: Confined<Model>, indices: [Int]) {
        for index in indices {
          observe(tracking: { model.value.count }).receive(with: self) { me, _ in
            me.log.append(index)
          }
        }
      }
    }
    let readers = [Reader(), Reader()]
    for reader in readers { await reader.follow(Confined(model), indices: indices) }
    withBatch { model.count = 1 }
    for reader in readers {
      await nextTurn(isolation: reader)
      #expect(await reader.log == indices)
    }
  }

  @TaskLocal static var writer = "nobody"

  @Test func turnKeepsTheTaskLocalsOfItsOwnWriter() async {
    let variables = [Var(""), Var("")]
    var log: [String] = []
    for variable in variables {
      ann.observe(tracking: { variable.value }) { log.append("\($0.new) in \(Self.writer)") }
    }
    let writers = zip(variables, ["a", "b"]).map { variable, name in
      Task { Self.$writer.withValue(name) { variable <- name } }
    }
    for writer in writers { await writer.value }
    await nextTurn()
    #expect(log == ["a in a", "b in b"])
  }
}
