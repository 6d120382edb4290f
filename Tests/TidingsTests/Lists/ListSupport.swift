import TestSupport
import Testing

/// An object with an id. Two cards with one id are never equal.
final class Card: Identifiable, CustomStringConvertible {
  let id: Int
  let title = Var("")
  let rank: Var<Int>
  let isDone = Var(false)
  let parts = VarList<Card>()
  let pings = Messenger<Int>()

  init(_ id: Int, rank: Int = 0) { (self.id, self.rank) = (id, Var(rank)) }

  var description: String { "c\(id)" }
}

/// A value with an id, and padding between its fields.
struct Item: Identifiable, Equatable, CustomStringConvertible {
  let id: Int
  var isFlagged = false
  var text = ""

  var description: String { "\(id)\(text)" }
}

/// A value with no identity.
struct Point: Equatable, CustomStringConvertible {
  let x: Int

  var description: String { "p\(x)" }
}

/// An object that equals any other with its id.
final class Twin: Identifiable, Equatable {
  let id: Int
  let name: Var<String>

  init(_ id: Int, _ name: String) { (self.id, self.name) = (id, Var(name)) }

  static func == (lhs: Twin, rhs: Twin) -> Bool { lhs.id == rhs.id }
}

extension ListChange {
  /// Such as "-0:a +1:b 2>0:c ~1:d>e".
  var summary: String {
    let parts = [
      isReset ? ["reset"] : [], removals.map { "-\($0.offset):\($0.element)" },
      insertions.map { "+\($0.offset):\($0.element)" },
      moves.map { "\($0.from)>\($0.to):\($0.element)" },
      updates.map { "~\($0.offset):\($0.old)>\($0.new)" },
    ]
    return parts.joined().joined(separator: " ")
  }

  /// What a table view makes of the change, or nil if it would refuse it or the elements don't match.
  func batchUpdating(_ old: [Element], areEqual: (Element, Element) -> Bool) -> [Element]? {
    if isReset { return insertions.map(\.element) }
    let orders = [
      removals.map(\.offset), insertions.map(\.offset), moves.map(\.from), updates.map(\.offset),
    ]
    guard orders.allSatisfy({ zip($0, $0.dropFirst()).allSatisfy(<) }) else { return nil }
    var rest: [Element?] = old
    for (offset, element) in removals + moves.map({ ($0.from, $0.element) }) {
      guard rest.indices.contains(offset), let taken = rest[offset].take(), areEqual(taken, element)
      else { return nil }
    }
    var new = [Element?](repeating: nil, count: old.count - removals.count + insertions.count)
    for (offset, element) in insertions + moves.map({ ($0.to, $0.element) }) {
      guard new.indices.contains(offset), new[offset] == nil else { return nil }
      new[offset] = element
    }
    var stayers = rest.compactMap { $0 }[...]
    var result = new.map { $0 ?? stayers.removeFirst() }
    for update in updates {
      guard areEqual(result[update.offset], update.old), !areEqual(update.old, update.new)
      else { return nil }
      result[update.offset] = update.new
    }
    return result
  }
}

extension Recorder {
  func summaries<Element>() -> [String] where Message == ListChange<Element> {
    messages.map(\.summary)
  }
}

/// Keeps a copy of a list from its changes alone, and checks each against C1.
final class Follower<Element>: Observer {
  let receiver = Receiver()
  private(set) var copy: [Element] = []
  /// The author of each change, and the list after it.
  private(set) var heard: [(author: String, list: [Element])] = []
  private let areEqual: (Element, Element) -> Bool
  private let seed: Int
  private var start: [Element] = []
  private var total: ListChange<Element>?

  init(_ list: some ListSource<Element>, seed: Int, areEqual: @escaping (Element, Element) -> Bool)
  {
    (self.seed, self.areEqual) = (seed, areEqual)
    observe(list, includingLatest: true) { [unowned self] change, author in
      guard !change.isReset else {
        return (start, copy) = (list.value, change.insertions.map(\.element))
      }
      follow(change)
      heard.append((name(of: author), copy))
    }
  }

  func matches(_ list: [Element]?) -> Bool { list?.elementsEqual(copy, by: areEqual) == true }

  private func follow(_ change: ListChange<Element>) {
    let old = copy
    change.apply(to: &copy)
    if total?.merge(change) == nil { total = change }
    let checks = [
      "changes something": !matches(old),
      "suits a table view": matches(change.batchUpdating(old, areEqual: areEqual)),
      "has a fitting difference": matches(old.applying(change.difference)),
      "merges": matches(total?.batchUpdating(start, areEqual: areEqual)),
    ]
    for (name, holds) in checks where !holds {
      Issue.record("Seed \(seed): expected that \(change.summary) of \(old) \(name)")
    }
  }
}

/// One edit, which can be made to a list and to a plain array.
enum ListOperation<Element> {
  case append([Element])
  case insert(Element, Int)
  case remove(Int)
  case replace(Int, Element)
  case move(Int, Int)
  case moveMany([Int], Int)
  case removeMany([Int])
  case removeAll((Element) -> Bool)
  case sort((Element, Element) -> Bool)
  case assign([Element])

  /// `make` gives an element for a number, and `number` sums an element up.
  init(
    for array: [Element], using random: inout SeededRandom, make: (Int) -> Element,
    number: @escaping (Element) -> Int, largestRun: Int = 12
  ) {
    let new = (0..<random.below(largestRun)).map { _ in make(random.below(1000)) }
    let (one, salt) = (make(random.below(1000)), 2 + random.below(4))
    let (first, second) = (random.below(max(1, array.count)), random.below(max(1, array.count)))
    switch random.below(array.isEmpty ? 3 : 17) {
    case 0: self = .append(new)
    case 1, 2: self = .insert(one, random.below(array.count + 1))
    case 3, 4, 5: self = .remove(first)
    case 6, 7: self = .replace(first, one)
    case 8, 9, 10: self = .move(first, second)
    case 11: self = .removeAll { number($0) % salt == 0 }
    case 12: self = .sort { number($0) % salt < number($1) % salt }
    case 13: self = .assign(array.shuffled(using: &random))
    case 14: self = .moveMany([second, first, first / 2], random.below(array.count + 1))
    case 15: self = .removeMany([second, first])
    default:
      self = .assign(
        Array([array[first...], new.prefix(2), array[..<min(first, second)]].joined()))
    }
  }

  func apply(to list: VarList<Element>, as author: Person) {
    switch self {
    case .append(let new) where new.count == 1: list.append(new[0], as: author)
    case .append(let new): list.append(contentsOf: new, as: author)
    case .insert(let new, let offset): list.insert(new, at: offset, as: author)
    case .remove(let offset): list.remove(at: offset, as: author)
    case .replace(let offset, let new): withBatch(as: author) { list[offset] = new }
    case .move(let offset, let final): list.move(from: offset, to: final, as: author)
    case .moveMany(let offsets, let end): list.move(fromOffsets: offsets, toOffset: end, as: author)
    case .removeMany(let offsets): list.remove(atOffsets: offsets, as: author)
    case .removeAll(let test): list.removeAll(as: author, where: test)
    case .sort(let order): list.sort(as: author, by: order)
    case .assign(let new): list.set(new, as: author)
    }
  }

  func apply(to array: inout [Element]) {
    switch self {
    case .append(let new): array += new
    case .insert(let new, let offset): array.insert(new, at: offset)
    case .remove(let offset): array.remove(at: offset)
    case .replace(let offset, let new): array[offset] = new
    case .move(let offset, let final): array.insert(array.remove(at: offset), at: final)
    case .moveMany(let offsets, let end):
      let part = { (offset: Int) in offsets.contains(offset) ? 1 : offset < end ? 0 : 2 }
      array = array.indices.sorted { part($0) < part($1) }.map { array[$0] }
    case .removeMany(let offsets):
      array = array.indices.filter { !offsets.contains($0) }.map { array[$0] }
    case .removeAll(let test): array.removeAll(where: test)
    case .sort(let order): array.sort(by: order)
    case .assign(let new): array = new
    }
  }
}
