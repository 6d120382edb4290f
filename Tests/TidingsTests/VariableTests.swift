import TestSupport
import Testing

/// V1 and V2.
@Suite struct VariableTests {
  let observer = Person("ann")

  @Test func everyWayToSetSendsOldAndNew() {
    let number = Var<Int?>()
    let updates = Recorder(number)
    number <- 1
    number.value = 2
    number.set(3, as: observer)
    number.modify(as: observer) { $0 = 4 }
    number.value? += 1
    number.send()
    #expect(updates.messages.map(\.old) == [nil, 1, 2, 3, 4, 5])
    #expect(updates.messages.map(\.new) == [1, 2, 3, 4, 5, 5])
    #expect(updates.names == ["-", "-", "ann", "ann", "-", "-"])
    #expect(updates.messages.map(\.isChange).last == false)
    #expect(Update<Int?>() == Update(nil, nil))
  }

  @Test func equalValueSendsNothingEvenFromGenericCode() {
    func make<Value>(_ value: Value) -> Var<Value> { Var(value) }
    for list in [Var([1]), make([1])] {
      let updates = Recorder(list)
      list <- [1]
      list.modify { $0.sort() }
      #expect(updates.messages.isEmpty)
    }
  }

  @Test func equalValueIsStillStored() {
    let zero = Var(0.0)
    zero <- -0.0
    #expect(zero.value.sign == .minus)
  }

  @Test func valueWithoutEqualityAlwaysSends() {
    struct Opaque {}
    let opaque = Var(Opaque())
    let updates = Recorder(opaque)
    opaque <- Opaque()
    opaque.modify { _ in }
    #expect(updates.messages.count == 2)
  }

  @Test func updatesChainWhenAHandlerSetsTheVar() {
    let level = Var(0)
    observer.observe(level) { [unowned level] in if $0.new > 10 { level <- 10 } }
    let updates = Recorder(level)
    level <- 15
    #expect(updates.messages == [Update(0, 15), Update(15, 10)])
  }

  @Test func willChangePrecedesTheStore() {
    let level = Var(0)
    var log: [String] = []
    observer.observe(level.willChange) { [unowned level] in
      log.append("will \($0.new) at \(level.value) by \(name(of: $1))")
    }
    observer.observe(level) { log.append("did \($0.new)") }
    level.set(1, as: observer)
    level <- 1
    #expect(log == ["will 1 at 0 by ann", "did 1"])
  }

  @Test func updatesChainWhenWillChangeSetsTheVar() {
    let level = Var(0)
    observer.observe(level.willChange) { [unowned level] in if $0.new == 5 { level <- 7 } }
    let updates = Recorder(level)
    level <- 5
    #expect(updates.messages == [Update(0, 7), Update(7, 5)])
  }

  @Test func unobservedCollectionIsChangedInPlace() {
    final class Model { @ObservableVar var list: [Int] = [] }
    let model = Model()
    model.list.reserveCapacity(100)
    let address = { model.list.withUnsafeBufferPointer { $0.baseAddress } }
    let before = address()
    observer.observe(model.$list) { _ in }.cancel()
    _ = Derived { model.list.count }.value
    _ = model.$list.willChange
    for change in [
      { model.list.append(1) }, { model.$list.value.append(2) },
      { model.$list.modify { $0.append(3) } },
    ] {
      change()
      #expect(address() == before)
    }
    #expect(model.list == [1, 2, 3])
  }

  @Test(arguments: ["read", "set", "modify", "bind", "inout"])
  func touchingAVarDuringItsChangeInPlaceTraps(misuse: String) async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      [misuse = misuse as String] in
      let list = Var([1])
      func appendCount(to numbers: inout [Int]) { numbers.append(list.value.count) }
      switch misuse {
      case "read": list.modify(appendCount)
      case "set": list.modify { _ in list <- [] }
      case "modify": list.modify { _ in list.modify { $0 = [] } }
      case "bind": list.modify { _ in _ = Var([2]).bind(to: list) }
      default: appendCount(to: &list.value)
      }
    }
    let output = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
    #expect(output.contains("Var<Array<Int>> was read or set while it was being changed in place"))
  }

  @Test func varIsUsableAfterAChangeInPlaceThrows() {
    struct Oops: Error {}
    func fail(_ numbers: inout [Int]) throws {
      numbers.append(2)
      throw Oops()
    }
    let list = Var([1])
    #expect(throws: Oops.self) { try list.modify(fail) }
    #expect(throws: Oops.self) { try fail(&list.value) }
    #expect(list.value == [1, 2, 2])
  }

  @Test func varIsUnobservedAsSoonAsItsLastHandlerStops() {
    let list = Var<[Int]>([])
    var isInPlace = false
    observer.observe(list) { [unowned list] _ in
      list.stopBeingObserved()
      list.modify { $0.reserveCapacity(100) }
      let before = list.value.withUnsafeBufferPointer { $0.baseAddress }
      list.value.append(2)
      isInPlace = list.value.withUnsafeBufferPointer { $0.baseAddress } == before
    }
    list <- [1]
    #expect(isInPlace)
  }

  @Test func changeBeforeAThrowIsKeptAndSent() {
    struct Oops: Error {}
    let list = Var([1])
    let updates = Recorder(list)
    #expect(throws: Oops.self) {
      try list.modify {
        $0.append(2)
        throw Oops()
      }
    }
    #expect(updates.messages == [Update([1], [1, 2])])
  }

  @Test func propertyWrapperExposesItsVar() {
    final class Player { @ObservableVar var score = 0 }
    let player = Player()
    let scores = Recorder(player.$score.new())
    player.score = 1
    player.score += 1
    #expect(scores.messages == [1, 2])
  }

  @Test func varsCompareByValue() {
    #expect(Var(1) == Var(1))
    #expect([Var(2), Var(1)].sorted().map(\.value) == [1, 2])
  }
}
