import TestSupport
import Testing

/// V4.
@Suite struct BatchTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let a = Var(0)
  let b = Var(0)

  @Test func valuesChangeAtOnceAndMessagesWaitInOrder() {
    let bell = Messenger<Int>()
    var log: [String] = []
    ann.observe(a) { log.append("a\($0.new)") }
    ann.observe(a.willChange) { log.append("will\($0.new)") }
    ann.observe(bell) { log.append("bell\($0)") }
    let result = withBatch {
      bell.send(1)
      withBatch { a <- 1 }
      bell.send(2)
      #expect(log == ["will1"])
      return a.value
    }
    #expect(result == 1)
    #expect(log == ["will1", "bell1", "a1", "bell2"])
  }

  @Test func thrownBatchStillDelivers() {
    struct Oops: Error {}
    let updates = Recorder(a)
    #expect(throws: Oops.self) {
      try withBatch {
        a <- 1
        throw Oops()
      }
    }
    #expect(updates.messages == [Update(0, 1)])
  }

  @Test func oneAuthorsChangesMergeOrCancel() {
    let (first, second) = (Recorder(a), Recorder(b))
    withBatch(as: ann) {
      a <- 1
      b <- 1
      a <- 2
      b <- 0
      a.set(3, as: bob)
      a <- 4
    }
    #expect(first.messages == [Update(0, 2), Update(2, 3), Update(3, 4)])
    #expect(first.names == ["ann", "bob", "ann"])
    #expect(second.messages.isEmpty)
  }

  @Test(arguments: [false, true])
  func newObservationEndsTheMerge(throughTransform: Bool) {
    let early = Recorder(a)
    let transform = a.map { $0 }
    let late = withBatch {
      a <- 1
      let late = throughTransform ? Recorder(transform) : Recorder(a)
      a <- 2
      return late
    }
    #expect(early.messages == [Update(0, 1), Update(1, 2)])
    #expect(late.messages == [Update(1, 2)])
  }

  @Test func authorAppliesToTheBodyAndNotToHandlers() {
    let c = Var(0)
    let (first, second, third) = (Recorder(a), Recorder(b), Recorder(c))
    ann.observe(a) { [b] in b <- $0.new }
    ann.observe(a.willChange) { c <- $0.new }
    withBatch(as: ann) {
      withBatch(as: bob) { a <- 1 }
      withBatch { a <- 2 }
    }
    #expect(first.names == ["bob", "ann"])
    #expect(second.names == ["-", "-"])
    #expect(third.names == ["-"])
  }

  @Test func batchInAHandlerDeliversAsItEnds() {
    let updates = Recorder(b)
    var seen: [Int] = []
    ann.observe(a) { [b] _ in
      withBatch {
        b <- 1
        seen.append(updates.messages.count)
      }
      seen.append(updates.messages.count)
    }
    a <- 1
    #expect(seen == [0, 1])
  }

  @Test(arguments: [false, true])
  func handlerCannotOvertakeAMessageThatWaits(inBatch: Bool) {
    let updates = Recorder(b)
    ann.observe(a) { [b] _ in if inBatch { withBatch { b <- 2 } } else { b <- 2 } }
    withBatch {
      a <- 1
      b <- 1
    }
    #expect(updates.messages == [Update(0, 1), Update(1, 2)])
  }
}
