/// A weak reference in an object of its own, so that a place which rarely needs one costs one plain word.
package final class WeakBox {
  package private(set) weak var object: AnyObject?

  package init(_ object: AnyObject?) { self.object = object }
}
