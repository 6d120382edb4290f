import Foundation
import Observation
import TestSupport
import Testing
import TidingsJSON
import TidingsMacros

@Trackable private class Base<Item: Equatable> {
  var item: Item
  init(item: Item) { self.item = item }
}

@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
@Trackable private final class Leaf: Base<String> {
  static let limit = 3
  nonisolated(unsafe) static var shared = 0
  let constant = 1
  var pairs = [Pair<Int, String>]()
  var table: Swift.Dictionary<String, Int> = .init()
  var computed: Int { constant + 1 }
  private(set) var history: [Int] = []
  var observed = 0 {
    didSet { history.append(observed) }
  }
  var made: Int = { 4 }()
  var unwrapped: Int!
  @Untracked var scratch = 0
  @Untracked weak var delegate: AnyObject?
  @Tracked var already = 0
  #if os(Linux) || os(macOS)
    var conditional = 0
  #endif
  override var item: String {
    didSet { scratch += 1 }
  }

  func isNumber(_ text: String) -> Bool { text.contains(/["{\d]/) }
}

private struct Pair<First, Second> {}

@Trackable @MainActor private final class Settings: VarContainer {
  var volume = 5
}

@Trackable private final class Profile: Codable, VarContainer {
  var name = "Ann"
  var nickname: String?
  var tags = ["a"]
}

@MainActor @Suite struct TrackableTests {
  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func storedVarsAreTrackedAndTheRestAreLeftAlone() {
    let leaf = Leaf(item: "a")
    var runs = 0
    let observer = Person()
    observer.track(leaf) { _, leaf in
      runs += 1
      _ = (leaf.item, leaf.pairs, leaf.table, leaf.observed, leaf.made, leaf.unwrapped)
      _ = (leaf.already, leaf.conditional, leaf.scratch, leaf.computed)
    }
    let changes: [() -> Void] = [
      { leaf.item = "b" }, { leaf.pairs.append(Pair()) }, { leaf.table["a"] = 1 },
      { leaf.observed = 1 },
      { leaf.made = 1 }, { leaf.unwrapped = 1 }, { leaf.already = 1 }, { leaf.conditional = 1 },
    ]
    for change in changes { withBatch(change) }
    withBatch { leaf.scratch = 9 }
    #expect(runs == 1 + changes.count)
    #expect(leaf.history == [1] && leaf.isNumber("1"))
  }

  @Test func mainActorModelIsAContainer() throws {
    let settings = Settings()
    let volumes = Recorder(settings.$volume.new())
    try settings.restore(fromJSON: Data(#"{"volume":6}"#.utf8))
    #expect(volumes.messages == [6])
  }

  @Test func modelHasThePlainJSON() throws {
    let expected = Data(#"{"name":"Ann","tags":["a"]}"#.utf8)
    let encoder = JSONEncoder()
    encoder.outputFormatting = .sortedKeys
    #expect(try encoder.encode(Profile()) == expected)
    #expect(try JSONDecoder().decode(Profile.self, from: expected).jsonData() == expected)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func classThatDeclaresObservableNeedsNothingMore() {
    @Trackable final class Lamp: Observable { var level = 0 }
    let (lamp, calls) = (Lamp(), Shared(0))
    withObservationTracking {
      _ = lamp.level
    } onChange: {
      calls.update { $0 += 1 }
    }
    lamp.level = 1
    #expect(calls.value == 1)
  }
}
