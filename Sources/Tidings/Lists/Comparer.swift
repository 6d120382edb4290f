/// How a list compares its elements. It is found from their type at run time, so that generic and
/// decoding code behave like code that knows the type.
package final class Comparer<Element> {
  /// An element's `id`, else its object, else its value.
  package struct Identity {
    /// Nil for an element that has no identity, and so goes by its offset.
    package let hash: (Element) -> Int?
    /// True as well if neither has one.
    package let isShared: (Element, Element) -> Bool

    /// A key that differs from itself, as NaN does, identifies nothing.
    fileprivate init<Key: Hashable>(_ key: @escaping (Element) -> Key) {
      hash = {
        let key = key($0)
        return key == key ? key.hashValue : nil
      }
      isShared = {
        let (first, second) = (key($0), key($1))
        return first == second || first != first && second != second
      }
    }
  }

  package let identity: Identity
  private let equality = Element.self is any Equatable.Type ? Equality<Element>.dynamic : nil
  private let isClass = Element.self is AnyClass

  package init() {
    if let witness = Identity.self as? any IdentifiableWitness.Type {
      identity = witness.byID as! Identity
    } else if isClass {
      identity = Identity { identifier(ofObject: $0) }
    } else if let witness = Identity.self as? any HashableWitness.Type {
      identity = witness.byValue as! Identity
    } else {
      identity = Identity { Self.content(of: $0).flatMap(identityKey) ?? AnyHashable(Double.nan) }
    }
  }

  /// The element's object, if it is one.
  package func object(of element: Element) -> ObjectIdentifier? {
    isClass ? identifier(ofObject: element) : Self.content(of: element).flatMap(objectKey)
  }

  /// Whether putting `new` in the place of `old` is no change to send.
  package func areEqual(_ old: Element, _ new: Element) -> Bool {
    if haveSameBits(old, new) { return true }
    if let equality { return equality.areEqual(old, new) }
    if let old = Self.content(of: old) as? any Equatable, old.isEqual(to: new) { return true }
    return !isClass && haveSameFields(old, new)
  }

  /// Whether no closure could tell the two apart (V7).
  package func areSame(_ old: Element, _ new: Element) -> Bool {
    if haveSameBits(old, new) { return true }
    return !isClass && equality?.areEqual(old, new) != false && haveSameFields(old, new)
  }

  /// What is inside an element whose type is a protocol, and so says little.
  private static func content(of element: Element) -> Any? {
    let content: Any = element
    return type(of: content) == Element.self ? nil : .some(content)
  }
}

private func objectKey(of value: Any) -> ObjectIdentifier? {
  type(of: value) is AnyClass ? ObjectIdentifier(value as AnyObject) : nil
}

private func identityKey(of value: Any) -> AnyHashable? {
  if let value = value as? any Identifiable { return value.typeAndID }
  return objectKey(of: value).map(AnyHashable.init) ?? value as? AnyHashable
}

extension Identifiable {
  fileprivate var typeAndID: AnyHashable { [ObjectIdentifier(Self.self), id] as [AnyHashable] }
}

extension Equatable {
  fileprivate func isEqual(to other: Any) -> Bool { self == other as? Self }
}

// Each gives the witness's own type, which the caller can't name to the compiler.

private protocol IdentifiableWitness {
  static var byID: Any { get }
}

private protocol HashableWitness {
  static var byValue: Any { get }
}

extension Comparer.Identity: IdentifiableWitness where Element: Identifiable {
  fileprivate static var byID: Any { Self { $0.id } }
}

extension Comparer.Identity: HashableWitness where Element: Hashable {
  fileprivate static var byValue: Any { Self { $0 } }
}
