import Foundation
import Observation
import TestSupport
import Testing
import TidingsMacros

private protocol Named: AnyObject {
  var name: String { get }
  var next: Self? { get }
}

@Trackable private final class TrackableItem: Named {
  var name = "a"
  var next: TrackableItem?
}

@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
@Observable private final class ObservableItem: Named {
  var name = "a"
  var next: ObservableItem?
}

private struct Oops: Error {}

private struct Ticket: ~Copyable {
  consuming func use() {}
}

private actor Archive {
  func store(_ canary: sending Canary) {}
  nonisolated func take(_ canary: sending Canary) {}
}

@MainActor private class Form<Item: Named>: Observer {
  let receiver = Receiver()
  var label = ""
  var count = 0
  var action: (() -> Void)?

  func show(_ text: String) { label = text }
  func validate(_ text: String) throws -> String { text }
  func check() throws(Oops) {}

  // Each line that ends in "// once" reads something tracked, and runs once.

  // swift-format-ignore
  @TrackedBindings func bindStalely(_ item: Item) throws {
    let name = item.name  // once
    label = name
    show(item.name)  // once
    count += item.name.count  // once
    _ = "\(item.name)"  // once
    let valid = try validate(item.name)  // once
    let late: String
    late = item.name  // once
    if valid == late { label = item.name }  // once
    if item.name.isEmpty { return }  // once
    else if let next = item.next, count > 0 { show(next.name) }  // once
    guard count >= 0,
      item.name != "" else { fatalError() }  // once
    switch item.name {  // once
    case "b": return
    default: label = item.name  // once
    }
    rows: for letter in item.name where letter.isLetter {  // once
      show(item.name)  // once
      continue rows
    }
    while item.name.count > count { count += 1 }  // once
    do { try check(); show(item.name) } catch { let _: Oops = error }  // once
    let choice = if count > 0 { item.name } else { "" }  // once
    show(choice)
  }

  // swift-format-ignore
  @TrackedBindings func bindSoundly(_ item: Item, flag: inout Bool) throws(Oops) -> Int {
    let (prefix, meant) = ("> ", withoutTracking { item.name })
    let late: String
    if flag { late = "x" } else { preconditionFailure("No flag.") }
    flag.toggle()
    try check()
    let table = Dictionary<String, Int>(), other = 1
    var watched = 0 { didSet { count = watched } }
    watched += other + table.count
    label = prefix + item.name
    action = { _ = item.name }
    observe(tracking: { item.name }) { _ in }
    func helper() -> String { item.name }
    if [meant, late].contains(where: { $0.isEmpty }) { return 0 }
    #if DEBUG
    show(label)
    #endif
    if count > 0 { return count }
    fatalError("There is no count.")
  }

  @TrackedBindings func bindAndSend(_ item: Item, to archive: Archive) async {
    let canary = Canary()
    canary.touch()
    await archive.store(canary)
    show(item.name)
  }

  @TrackedBindings func giveAway(_ given: sending Canary, _ spare: consuming Ticket, to: Archive) {
    if count == 0 {
      let ticket = Ticket()
      let canary = Canary()
      ticket.use()
      to.take(canary)
    }
    to.take(given)
    spare.use()
  }

  @TrackedBindings func bind(_ item: Item) { label = item.name }
}

private final class DetailForm<Item: Named>: Form<Item> {
  @TrackedBindings override func bind(_ item: Item) {
    super.bind(item)
    count = item.name.count
  }
}

/// T9 for `@TrackedBindings`. That the forms above compile is part of the test.
@MainActor @Suite struct RunOnceTests {
  private func reportedLines(_ body: () throws -> Void) rethrows -> [Int] {
    let lines = Shared<[Int]>([])
    try Diagnostics.withHandler(
      { diagnostic in
        let place = diagnostic.description.split(separator: " ").first { $0.hasPrefix("RunOnce") }
        lines.update { $0.append(Int(place?.split(separator: ":").last ?? "") ?? 0) }
      }, body)
    return lines.value
  }

  private func check<Item: Named>(_ item: Item) async throws {
    let (form, detail) = (Form<Item>(), DetailForm<Item>())
    let source = try String(contentsOfFile: #filePath, encoding: .utf8)
    let marked = source.split(separator: "\n", omittingEmptySubsequences: false).enumerated()
      .filter { $0.element.hasSuffix("  // once") }.map { $0.offset + 1 }
    #expect(marked.count == 17)
    #expect(try reportedLines { try form.bindStalely(item) } == (isDebugBuild ? marked : []))

    var flag = true
    #expect(try reportedLines { _ = try form.bindSoundly(item, flag: &flag) }.isEmpty)
    #expect(form.label == "> a" && form.count == 1 && !flag)
    #expect(reportedLines { detail.bind(item) }.isEmpty)
    #expect(try reportedLines { try withoutTracking { try form.bindStalely(item) } }.isEmpty)

    let reports = Shared(0)
    await Diagnostics.withHandler({ _ in reports.update { $0 += 1 } }) {
      await form.bindAndSend(item, to: Archive())
    }
    #expect(reports.value == (isDebugBuild ? 1 : 0))
  }

  @Test func eachTrackedReadThatRunsOnceIsReportedByLine() async throws {
    try await check(TrackableItem())
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func sameHoldsForObservableProperties() async throws {
    try await check(ObservableItem())
  }
}
