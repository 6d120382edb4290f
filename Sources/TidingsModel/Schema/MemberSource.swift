/// A Var or a list, for code that doesn't know the type of its content.
package protocol MemberSource: Journalled {
  /// The `Variable` that holds the value, or the list's array.
  var storageVariable: AnyObject { get }
  /// That value, in a read that nothing follows.
  var anyValue: Any { get }
  /// Whether it has changed since it was made.
  var wasSet: Bool { get }

  func setAny(_ value: Any)
  /// Has the closure that is running follow it.
  func noteRead()
}

extension Variable: MemberSource {
  package var storageVariable: AnyObject { self }
  package var anyValue: Any { storedValue }

  package func setAny(_ value: Any) { set(value as! Value) }
}

/// A list of any type. See `VarList` for `commit` and `prepare`.
package protocol AnyVarList: MemberSource {
  associatedtype Element

  /// A view of `array`, which the list has held, or of its present elements.
  func elements(in array: Any?) -> (count: Int, at: (Int) -> Any)
  func commitAny(_ plan: () -> (splice: Splice, new: [Any?]))
  func prepareAny(_ splice: Splice) -> (_ new: [Any?]) -> Void
  /// The edit between two arrays that the list has held.
  func edit(from old: Any, to new: Any) -> ListEdit<Any>
  /// What tells an element from others: its id, else its object, else its value.
  func identity(of element: Any) -> AnyHashable?
}

extension VarList: AnyVarList {
  package var storageVariable: AnyObject { variable }
  package var anyValue: Any { storedElements }
  package var wasSet: Bool { variable.wasSet }

  package func setAny(_ value: Any) { set(value as! [Element]) }
  package func noteRead() { variable.noteRead() }

  package func elements(in array: Any?) -> (count: Int, at: (Int) -> Any) {
    let array = array.map { $0 as! [Element] } ?? storedElements
    return (array.count, { array[$0] })
  }

  package func commitAny(_ plan: () -> (splice: Splice, new: [Any?])) {
    commit(plan) { $0.map { $0 as! Element } }
  }

  package func prepareAny(_ splice: Splice) -> ([Any?]) -> Void {
    { [edit = prepare(splice)] in edit(self.typed($0)) }
  }

  package func edit(from old: Any, to new: Any) -> ListEdit<Any> {
    ListEdit(from: old as! [Element], to: new as! [Element], by: comparer).erased
  }

  private func typed(_ elements: [Any?]) -> [Element?] {
    elements.map { $0.map { $0 as! Element } }
  }

  package func identity(of element: Any) -> AnyHashable? {
    let element = element as! Element
    return comparer.identity.hash(element).map {
      Identity(element: element, hash: $0, by: comparer)
    }
  }

  private struct Identity: Hashable {
    let element: Element
    let hash: Int
    let by: Comparer<Element>

    func hash(into hasher: inout Hasher) { hasher.combine(hash) }

    static func == (lhs: Self, rhs: Self) -> Bool {
      lhs.by.identity.isShared(lhs.element, rhs.element)
    }
  }
}

package protocol AnyOptional {
  static var wrappedType: Any.Type { get }
  var isNil: Bool { get }
}

extension Optional: AnyOptional {
  package static var wrappedType: Any.Type { Wrapped.self }
  package var isNil: Bool { self == nil }
}

/// A nil that can be cast to any optional type.
package var anyNil: Any { Optional<Any>.none as Any }

extension IdentifiedContainer {
  package var anyID: AnyHashable { id }

  // In these two, `element` must be of this class.

  package static func hashOfID(of element: AnyObject) -> Int {
    (knownObject(element) as Self).id.hashValue
  }

  package static func id(of element: AnyObject) -> AnyHashable {
    (knownObject(element) as Self).anyID
  }
}
