import Foundation
import SampleModel
import TestSupport
import TidingsSync

/// Notes each local edit of a simulation from the change feeds, with no help from the replicas but their versions, and
/// checks in the end that it is in the model, overwritten by one that had seen it, or a conflict.
final class Audit {
  private typealias Clock = [String: Int]

  private struct Event {
    /// The card that it is about, or nil for the board.
    var card: Int?
    /// The key that was set. Otherwise the card was added, or removed.
    var key: String?
    var value = ""
    var isRemoval = false
    var onlyOverwrites = false
    /// Its replica's versions before and after the action.
    let clocks: (before: Clock, after: Clock)

    func hasSeen(_ other: Event) -> Bool {
      other.clocks.after.contains { site, count in
        min(count, clocks.after[site] ?? 0) > other.clocks.before[site] ?? 0
      }
    }
  }

  private var events: [Event] = []
  private var votes = 0
  /// The version and the cards of the launch that is editing, before its change set.
  private var lastClock = Clock()
  private var before: Set<Int> = []

  private static func clock(of launch: Simulation.Launch) -> Clock {
    try! JSONDecoder().decode(Clock.self, from: JSONEncoder().encode(launch.replica.version))
  }

  func willEdit(_ launch: Simulation.Launch) {
    (lastClock, before) = (Self.clock(of: launch), Self.ids(of: launch))
  }

  func follow(_ launch: Simulation.Launch) {
    launch.watcher.observe(launch.feed) { [unowned self, unowned launch] set in
      guard set.reason != .patch else { return }
      let after = Self.ids(of: launch)
      defer { before = after }
      let clocks = (lastClock, Self.clock(of: launch))
      // Another launch's card that comes back here is that launch's edit.
      let made = after.subtracting(before).filter {
        launch.board == nil || $0 / 1000 == launch.number
      }
      // A card that comes back brings the title that an undo has given it meanwhile, which no feed has heard.
      events += after.subtracting(before).map {
        Event(card: $0, key: "title", onlyOverwrites: true, clocks: clocks)
      }
      events += made.map { Event(card: $0, clocks: clocks) }
      events += before.subtracting(after).map { Event(card: $0, isRemoval: true, clocks: clocks) }
      // A Var that ends a change set as it began has not been edited.
      var updates: [Int?: Update<String>] = [:]
      for edit in set.edits {
        let (card, old) = (edit.container as? Card, edit.container as? OldBoard.Card)
        if let variable = card?.title ?? old?.title ?? launch.board?.name ?? launch.oldBoard?.name,
          let update = edit.update(of: variable)
        {
          updates[card?.id ?? old?.id, default: Update(update.old, update.old)].merge(update)
        }
        if let update = launch.board.flatMap({ edit.update(of: $0.look.votes) }) {
          votes += update.new - update.old
        }
      }
      for (id, update) in updates where update.old != update.new {
        // Nor has one of a card that ends the action outside the model, but it may have overwritten others.
        let isOutside = id.map { !after.contains($0) } ?? false
        events.append(
          Event(
            card: id, key: id == nil ? "name" : "title", value: update.new,
            onlyOverwrites: isOutside, clocks: clocks))
      }
    }
  }

  /// The old version can remove cards that it doesn't see, so its replica is asked through a new one.
  private static func ids(of launch: Simulation.Launch) -> Set<Int> {
    if let board = launch.board { return Set(board.allCards.map(\.id)) }
    let view = try! Device("view", Board())
    try! view.replica.merge(launch.replica.data())
    return Set(view.model.allCards.map(\.id))
  }

  func check(_ launch: Simulation.Launch) throws {
    func fail(_ text: String) -> Simulation.Failure { .init(description: text) }
    let (board, events) = (launch.board!, events)
    if Set(board.allCards.map(\.id)).count < board.allCards.count {
      throw fail("A card is doubled: \(try board.json)")
    }
    if board.look.votes.value != votes {
      throw fail("The votes are \(board.look.votes.value), not \(votes).")
    }
    // What removals have taken is looked at in the revived elements.
    var (ids, values) = (Set<Int>(), Set<[String]>())
    var tried: Set<Conflict.ID> = []
    while true {
      let conflicts = launch.replica.conflicts.value
      ids.formUnion(board.allCards.map(\.id))
      for (owner, variable) in [("", board.name)] + board.allCards.map({ ("\($0.id)", $0.title) }) {
        values.formUnion(
          ([variable.value] + conflicts.compactMap { $0.value(of: variable) }).map { [owner, $0] })
      }
      guard
        let next = conflicts.first(where: {
          $0.kind != .overwritten || $0.path.hasSuffix("reminder") ? !tried.contains($0.id) : false
        })
      else { break }
      tried.insert(next.id)
      if next.kind != .displaced { launch.replica.revive(next) }
    }
    for (index, event) in events.enumerated() where !event.isRemoval && !event.onlyOverwrites {
      let isThere =
        event.key == nil
        ? ids.contains(event.card!)
        : values.contains([event.card.map(String.init) ?? "", event.value])
      let isOverwritten = events[(index + 1)...].contains {
        $0.card == event.card && ($0.isRemoval || $0.key != nil && $0.key == event.key)
          && $0.hasSeen(event)
      }
      // An element that one author puts back and another removes is removed, and what it held was seen.
      let isRemovedAgain =
        event.key == nil && events.contains { $0.card == event.card && $0.isRemoval }
      if !isThere && !isOverwritten && !isRemovedAgain {
        throw fail("An edit is lost: \(event.card ?? 0) \(event.key ?? "") \(event.value)")
      }
    }
  }
}
