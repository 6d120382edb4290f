/// A source that a program can observe.
enum SourceID: Hashable {
  case messenger(Int)
  case variable(Int)
  case willChange(Int)
  case derived(Int)
  /// A transform, which adds 100 to its origin's numbers.
  case mapper(Int)
}

/// What a `Derived` computes. Its operands are Vars and earlier Deriveds.
enum Formula {
  case mix(SourceID, SourceID)
  case parity(SourceID)
  case choice(SourceID, SourceID, SourceID)

  func evaluate(_ read: (SourceID) -> Int) -> Int {
    switch self {
    case .mix(let first, let second): read(first) * 2 + read(second)
    case .parity(let operand): read(operand) % 2
    case .choice(let condition, let even, let odd): read(read(condition) % 2 == 0 ? even : odd)
    }
  }
}

/// One call of a handler.
struct Delivery {
  let old: Int
  let new: Int
  /// The library gives one author, or none to a handler that takes none. The model gives all that the guarantees allow.
  let authors: Set<String>
}

/// What a program can do. The library and the reference model both implement it.
///
/// Observations are numbered in the order they begin. Authors are "ann", "bob" or nil.
protocol World: AnyObject {
  func observe(
    _ source: SourceID, by observer: Int, includingLatest: Bool, takesAuthor: Bool,
    _ handler: @escaping (Delivery) -> Void)
  func cancel(_ observation: Int)
  func setPaused(_ isPaused: Bool, observation: Int)
  func setPaused(_ isPaused: Bool, observer: Int)
  func stop(observer: Int, source: SourceID)
  func stopBeingObserved(_ source: SourceID)
  func isObserving(observer: Int, source: SourceID) -> Bool
  /// Releases an observer or a messenger, and puts a new one in its place.
  func replace(observer: Int)
  func replace(messenger: Int)
  func send(_ message: Int, on messenger: Int, as author: String?)
  func set(_ variable: Int, to value: Int, as author: String?, inPlace: Bool)
  func batch(as author: String?, _ body: () -> Void)
  func bind(_ variable: Int, to other: Int) -> Bool
  func unbind(_ variable: Int, from other: Int) -> Bool
  func derive(_ formula: Formula)
  func read(_ source: SourceID) -> Int
  func map(_ origin: SourceID)
  /// Returns false if the origin is refused, because it would close a ring.
  func setOrigin(of mapper: Int, to origin: SourceID) -> Bool
  /// The first rule of its own that the world's insides break.
  func checkInvariants() -> String?
}

enum Size {
  static let messengers = 2
  static let variables = 4
  static let observers = 3
}
