import TestSupport
import TidingsBridge
import TidingsModel

final class Card: IdentifiedContainer {
  let id: Int
  let title = Var("")
  let isSelected = Var(false)
  let tags = VarList<String>()
  let subtasks = VarList<Card>()

  init(id: Int) { self.id = id }

  var varOptions: [VarOption] { [.key(title, "name"), .transient(isSelected)] }
}

final class Look: VarContainer {
  @ObservableVar var theme = "light"
  @Tracked var zoom = 1
}

final class Board: VarContainer {
  let name = Var("")
  let count = Var(0)
  let look = Look()
  let cards = VarList([Card(id: 1), Card(id: 2)])
  let archive = VarList<Card>()
}

/// Writes down each set of a feed as "author reason: paths".
final class Transcript: Observer {
  let receiver = Receiver()
  let feed: ChangeFeed
  private var lines: [String] = []

  init(of model: some VarContainer) throws {
    feed = try ChangeFeed(model)
    observe(feed) { [unowned self, weak model] set, author in
      let who = author === model ? "model" : name(of: author)
      lines.append("\(who) \(set.reason): " + set.edits.map(\.path).joined(separator: " "))
    }
  }

  /// The lines since the last call.
  func take() -> [String] {
    defer { lines = [] }
    return lines
  }
}
