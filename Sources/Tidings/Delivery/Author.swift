/// Whoever caused a message. Any object can be an author; compare authors with `===`.
public typealias AnyAuthor = AnyObject

/// Stands in for an author whose `deinit` had begun when its message had to wait (D7).
package final class DepartedAuthor: Sendable {
  package static let shared = DepartedAuthor()
}

/// `author`, or the placeholder if it is dying and so can't be kept.
@inline(__always)
package func keepable(_ author: AnyAuthor) -> AnyAuthor {
  isDying(author) ? DepartedAuthor.shared : author
}

/// An author that is recognised without being kept alive.
package struct WeakAuthor {
  package private(set) weak var object: AnyAuthor?
  private let identity: ObjectIdentifier?

  package init(_ author: AnyAuthor?) {
    object = author.map(keepable) === author ? author : nil
    identity = author.map(ObjectIdentifier.init)
  }

  /// The address is the quick test. The weak reference rules out its reuse (L5).
  package func matches(_ author: AnyAuthor) -> Bool {
    identity == ObjectIdentifier(author) && object != nil
  }
}
