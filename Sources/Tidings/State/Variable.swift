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
  /// Must stay the first stored property, and is used only through `storage`.
  @usableFromInline var fields: GuardedValue<Value, VariableTag>.Fields
  @usableFromInline let areEqual: (Value, Value) -> Bool
  #if DEBUG
    var wordsBeforeChange: Words?
    /// Whether it only stores the elements of a list, which tells a trace itself what happens to them.
    var isInList = false
  #endif

  @inlinable @inline(__always)
  var storage: GuardedValue<Value, VariableTag> {
    GuardedValue(Place(in: self, after: MessengerFields.self))
  }

  @inlinable @inline(__always)
  var hasLinks: Bool { storage.tag.links != nil }

  /// The same as `storage.tag`, for code that is not specialised.
  @inline(__always)
  var tag: Place<VariableTag> {
    let tag = Place<VariableTag>(ofTagIn: self, after: MessengerFields.self, beside: Value.self)
    assert(tag.holds(&storage.place.state.tag))
    return tag
  }

  @inline(__always)
  var node: Node? { Node(in: storage.vertex) }

  @inlinable
  init(_ value: Value, equality: Equality<Value>) {
    fields = .init(value, tag: VariableTag(hasCustomEquality: equality.isCustom))
    areEqual = equality.areEqual
    super.init()
    assert(storage.place.holds(&fields))
  }

  deinit { node?.end() }

  /// Makes a Var that holds `value`.
  @inlinable
  public convenience init(_ value: Value) { self.init(value, equality: .dynamic) }

  /// Makes a Var that holds `value`.
  @inlinable
  public convenience init(_ value: Value) where Value: Equatable {
    self.init(value, equality: Equality { $0 == $1 })
  }

  /// Makes a Var that holds `value`, and takes a new value for no change if `isEqual` says so.
  ///
  /// ```swift
  /// let selected = Var(person, isEqual: { $0 === $1 })
  /// ```
  ///
  /// Such a value is stored, but nothing is sent, and nothing that read the Var runs again.
  @inlinable
  public convenience init(_ value: Value, isEqual: @escaping (Value, Value) -> Bool) {
    self.init(value, equality: Equality(isCustom: true, isEqual))
  }

  /// Makes a Var that holds nil.
  public convenience init<Wrapped>() where Value == Wrapped? { self.init(nil) }

  /// The current value. Setting it sends an update by the default author.
  @inlinable
  public var value: Value {
    get {
      noteRead()
      defer { withExtendedLifetime(self) {} }
      return storage.value
    }
    @inline(__always) set { set(newValue) }
    _modify {
      noteRead()
      if case (true, let held) = beginChangeInPlace(as: nil) {
        defer { finishChangeInPlace(extending: held, as: nil) }
        yield &storage.value
      } else {
        var copy = storage.value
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
    if let known = existingLinks?.willChange { return knownObject(known.messenger) }
    let messenger = Messenger<Update<Value>>()
    links.willChange = (messenger, messenger.channel)
    return messenger
  }

  /// Sets the value, naming the author of the update.
  @inlinable @inline(__always)
  public func set(_ newValue: Value, as author: AnyAuthor? = nil) {
    let origin = enterOrigin(author, for: self)
    defer {
      origin?.leave()
      extendLifetime(author)
    }
    setKeepingOrigin(newValue, as: author)
  }

  @inlinable @inline(__always)
  func setKeepingOrigin(_ newValue: Value, as author: AnyAuthor?) {
    guard _fastPath(!hasLinks && !(storage.hasVertex && hasEarlyListeners(at: storage.vertex)))
    else { return announceAndSet(newValue, as: author) }
    commit(
      Update(exchange(&storage.value, with: newValue), newValue), as: author, mayHaveLinks: false)
  }

  /// Changes the value in place, and sends at most one update.
  ///
  /// ```swift
  /// tags.modify(as: ann) { $0.append("new") }
  /// ```
  ///
  /// The value is copied only if something observes or tracks the Var, and then once in a batch. As
  /// with any `inout`, `change` must not read this Var, and what it did before throwing stays done.
  @inlinable @discardableResult
  public func modify<Result>(
    as author: AnyAuthor? = nil, _ change: (inout Value) throws -> Result
  ) rethrows -> Result {
    let origin = enterOrigin(author, for: self)
    defer {
      origin?.leave()
      extendLifetime(author)
    }
    noteRead()
    if case (true, let held) = beginChangeInPlace(as: author) {
      defer { finishChangeInPlace(extending: held, as: author) }
      return try change(&storage.value)
    }
    var copy = storage.value
    defer { set(copy, as: author) }
    return try change(&copy)
  }

  @inlinable @inline(__always)
  package func noteRead() {
    switch recordRead(at: storage.vertex) {
    case .recorded: break
    case .needsNode:
      recordFirstRead(at: storage.vertex, after: storage.tag.attribution)
      #if DEBUG
        labelNode()
      #endif
    case .untracked: if _slowPath(storage.tag.isMirrored) { mirrorRead(through: storage.tag.links) }
    }
  }
}

/// What a Var keeps beside its value.
@usableFromInline
struct VariableTag {
  /// Its `VariableLinks`, once it is bound, mirrored, journalled or asked for `willChange`.
  @usableFromInline var links: AnyObject?
  /// Who changed the Var. Its node takes this over when a closure first reads the Var.
  @usableFromInline var attribution = Attribution()
  @usableFromInline let hasCustomEquality: Bool
  /// Whether its links have a mirror. A read then needn't fetch them to find out.
  @usableFromInline var isMirrored = false

  @inlinable
  init(hasCustomEquality: Bool) { self.hasCustomEquality = hasCustomEquality }
}

@usableFromInline
enum ReadOutcome { case recorded, needsNode, untracked }

@usableFromInline
func recordRead(at slot: VertexSlot) -> ReadOutcome {
  guard let (reader, stamp) = Reading.recorder else { return .untracked }
  guard let node = Node(in: slot) else { return .needsNode }
  reader.record(node, stamp: stamp)
  return .recorded
}

@usableFromInline
func recordFirstRead(at slot: VertexSlot, after attribution: Attribution) {
  let node = Node(.variable)
  node.state.attribution = attribution
  slot.fill(with: node.vertex)
  _ = recordRead(at: slot)
}

@usableFromInline
func hasEarlyListeners(at slot: VertexSlot) -> Bool { Node(in: slot)?.hasEarlyListeners == true }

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
