/// The short name of ``Variable``.
public typealias Var = Variable

/// A value that sends an ``Update`` whenever it changes.
///
/// ```swift
/// let score = Var(0)
/// observer.observe(score) { update in print(update.old, update.new) }
/// score <- 5
/// ```
///
/// Setting an equal value sends nothing. A value that is not `Equatable` sends every time.
public final class Variable<Value>: Messenger<Update<Value>>, ObservableCache {
  /// Used only through `storage`.
  @usableFromInline @exclusivity(unchecked) var unguardedStorage: Value
  @usableFromInline let areEqual: Equality<Value>
  @usableFromInline @exclusivity(unchecked) var history = ChangeHistory()

  /// Nil until a computation reads the Var.
  @usableFromInline @exclusivity(unchecked) var node: VariableNode?

  /// Nil until the Var is bound, mirrored or asked for `willChange`.
  @usableFromInline @exclusivity(unchecked) var existingLinks: VariableLinks<Value>?

  @usableFromInline @exclusivity(unchecked) var isBeingChanged = false

  /// The stored value. It traps on overlapping access, as Swift's own check would, but that check
  /// costs a third of a set.
  @inlinable
  var storage: Value {
    @inline(__always) get {
      if isBeingChanged { trapOnOverlappingAccess(to: Value.self) }
      return unguardedStorage
    }
    @inline(__always) _modify {
      if isBeingChanged { trapOnOverlappingAccess(to: Value.self) }
      isBeingChanged = true
      defer { isBeingChanged = false }
      yield &unguardedStorage
    }
  }

  @inlinable
  init(_ value: Value, areEqual: @escaping Equality<Value>) {
    unguardedStorage = value
    self.areEqual = areEqual
    super.init()
  }

  /// Makes a Var that holds `value`.
  @inlinable
  public convenience init(_ value: Value) {
    self.init(value, areEqual: dynamicEquality(of: Value.self))
  }

  /// Makes a Var that holds `value`.
  @inlinable
  public convenience init(_ value: Value) where Value: Equatable {
    self.init(value, areEqual: { $0 == $1 })
  }

  /// Makes a Var that holds nil.
  public convenience init<Wrapped>() where Value == Wrapped? { self.init(nil) }

  /// The current value. Setting it sends an update by the default author.
  @inlinable
  public var value: Value {
    get {
      noteRead()
      return storage
    }
    @inline(__always) set { set(newValue) }
    _modify {
      noteRead()
      if beginChangeInPlace() {
        defer { finishChangeInPlace(as: nil) }
        yield &storage
      } else {
        var copy = storage
        defer { set(copy) }
        yield &copy
      }
    }
  }

  /// An update from the current value to itself.
  @inlinable
  public var latestMessage: Update<Value> {
    let value = value
    return Update(value, value)
  }

  /// Sends each update before the value is stored, even inside a batch.
  public var willChange: Messenger<Update<Value>> {
    let links = links
    let messenger = links.willChange ?? Messenger()
    links.willChange = messenger
    return messenger
  }

  /// Sets the value, naming the author of the update.
  @inlinable @inline(__always)
  public func set(_ newValue: Value, as author: AnyAuthor? = nil) {
    guard _fastPath(existingLinks == nil && (node == nil || !hasEarlyListeners())) else {
      return setLinked(newValue, as: author)
    }
    let update = Update(exchange(&storage, with: newValue), newValue)
    if areEqual(update.old, update.new) { return }
    let sender = history.record(author, default: self)
    sender { sender in
      let isTracked = node != nil
      if isTracked { node?.didChange(by: sender) }
      if !deliverNow(update, from: nil, default: sender) { publish(update, from: sender) }
      if isTracked { settleIfOutermost() }
    }
    withExtendedLifetime(author) {}
  }

  /// Changes the value in place, and sends at most one update.
  ///
  /// ```swift
  /// tags.modify(as: ann) { $0.append("new") }
  /// ```
  ///
  /// While nothing observes or tracks the Var, the value is not copied. As with any `inout`,
  /// `change` must not read this Var, and what it did before throwing stays done.
  @inlinable @discardableResult
  public func modify<Result>(
    as author: AnyAuthor? = nil, _ change: (inout Value) throws -> Result
  ) rethrows -> Result {
    noteRead()
    if beginChangeInPlace() {
      defer { finishChangeInPlace(as: author) }
      return try change(&storage)
    }
    var copy = storage
    defer { set(copy, as: author) }
    return try change(&copy)
  }

  @inlinable @inline(__always)
  func noteRead() {
    if isRecordingReads() {
      if node == nil { node = VariableNode(history: history) }
      node?.recordRead()
    } else if _slowPath(existingLinks != nil) {
      mirrorRead()
    }
  }
}

@usableFromInline
func trapOnOverlappingAccess(to type: Any.Type) -> Never {
  fatalError(
    "Tidings: a Var<\(type)> was read or set while it was being changed in place. Inside modify "
      + "or an inout call, use the value that you were handed.")
}

extension Variable: Equatable where Value: Equatable {
  /// Whether two Vars hold equal values.
  public static func == (lhs: Variable, rhs: Variable) -> Bool { lhs.value == rhs.value }
}

extension Variable: Comparable where Value: Comparable {
  /// Orders Vars by their values.
  public static func < (lhs: Variable, rhs: Variable) -> Bool { lhs.value < rhs.value }
}

infix operator <- : AssignmentPrecedence

/// Sets a Var's value: `score <- 5`.
@inlinable @inline(__always)
public func <- <Value>(variable: Variable<Value>, value: Value) { variable.set(value) }
