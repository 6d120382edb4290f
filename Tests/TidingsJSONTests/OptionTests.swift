import Foundation
import Observation
import SampleModel
import TestSupport
import Testing
import TidingsBridge

private final class Child: IdentifiedContainer {
  let id: String
  @ObservableVar var title = "a"
  let draft = Var<() -> Void>({})
  weak var parent: Parent?

  init(id: String) { self.id = id }

  var varOptions: [VarOption] {
    [
      .key($title, "name", formerly: ["label", "caption"]), .transient(draft),
      .transient(named: "parent"),
    ]
  }
}

private final class Parent: VarContainer {
  let children = VarList<Child>()
}

private final class Configurable: VarContainer {
  let first = Var(1)
  let second = Var(2)
  var options: (Configurable) -> [VarOption] = { _ in [] }

  var varOptions: [VarOption] { options(self) }
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@Observable private final class Preferences: VarContainer {
  var theme = "dark"
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@Observable private final class Mixed: VarContainer {
  var theme = "dark"
  let volume = Var(5)
  @ObservationIgnored var isMeant = false

  var varOptions: [VarOption] { isMeant ? [.transient(named: "theme")] : [] }
}

@Suite struct OptionTests {
  @Test func keysAreChosenAndTransientMembersLeftOut() throws {
    let (parent, child) = (Parent(), Child(id: "x"))
    child.parent = parent
    parent.children.append(child)
    #expect(try parent.json == #"{"children":[{"id":"x","name":"a"}]}"#)
    let report = try parent.restore(#"{"children":[{"id":"x","name":"b","draft":1}]}"#)
    #expect(child.title == "b" && report.unknownKeys == ["children[0].draft"])
  }

  @Test(arguments: [
    (#""caption":"c""#, "c", [String]()), (#""caption":"c","label":"l""#, "l", ["caption"]),
    (#""label":"l","name":"n""#, "n", ["label"]),
  ])
  func formerKeyIsReadOnlyIfTheKeyIsAbsent(members: String, title: String, unknown: [String]) throws
  {
    let child = Child(id: "x")
    let report = try child.restore(#"{"id":"x",\#(members)}"#)
    #expect(child.title == title && report.unknownKeys == unknown && report.missingKeys.isEmpty)
  }

  @Test func optionsMayDifferBetweenInstances() throws {
    final class Pair: VarContainer {
      let one = Configurable()
      let other = Configurable()
    }
    let pair = Pair()
    pair.one.options = { [.transient($0.first)] }
    pair.other.options = { [.transient($0.second)] }
    #expect(try pair.json == #"{"one":{"second":2},"other":{"first":1}}"#)
  }

  @Test func wrongOptionIsAnErrorThatNamesIt() {
    let mistakes: [(String, (Configurable) -> [VarOption])] = [
      ("already one of first's", { [.key($0.second, "first")] }),
      ("already one of first's", { [.key($0.second, formerly: ["first"])] }),
      ("no stored property", { _ in [.transient(named: "third")] }),
      ("not a stored Var", { _ in [.transient(Var(3))] }),
    ]
    for (cause, options) in mistakes {
      let model = Configurable()
      model.options = options
      let error = #expect(throws: VarContainerError.self) { try model.json }
      #expect(error?.reason.contains(cause) == true, "\(error?.description ?? "")")
    }
  }

  @available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
  @Test func observablePropertiesAreNotSkippedInSilence() throws {
    let error = #expect(throws: VarContainerError.self) { try Preferences().json }
    #expect(error?.keyPath == "theme" && error?.reason.contains("@Observable") == true)
    #expect(throws: VarContainerError.self) { try ChangeFeed(Preferences()) }
    let mixed = Mixed()
    #expect(try diagnostics { _ = try mixed.json } == inDebugBuilds(.unsavable))
    mixed.isMeant = true
    #expect(try diagnostics { _ = try mixed.json } == [])
    #expect(try mixed.json == #"{"volume":5}"#)
  }

  @Test func snakeCaseKeepsAcronymsInFilesAndPatches() throws {
    final class Account: VarContainer {
      let userID = Var(0)
      let homeURL = Var<String?>()
    }
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    encoder.keyEncodingStrategy = .convertToSnakeCase
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    let (account, restored, patched) = (Account(), Account(), Account())
    let feed = try PatchFeed(account, encoder: encoder)
    let patches = Recorder(feed)
    withBatch {
      account.userID <- 7
      account.homeURL <- "home"
    }
    let saved = try account.jsonData(encoder: encoder)
    #expect(String(decoding: saved, as: UTF8.self) == #"{"home_url":"home","user_id":7}"#)
    let report = try restored.restore(fromJSON: saved, decoder: decoder)
    #expect(report.missingKeys + report.unknownKeys == [])
    #expect(patches.latest?.text.contains("/user_id") == true)
    try patched.apply(patch: patches.messages[0].data, decoder: decoder, encoder: encoder)
    #expect(try [restored.json, patched.json] == [account.json, account.json])
  }
}
