/// A change of one key. Nil stands for a key that is not there. A set's member is its own key and value.
package struct KeyEdit {
  package let key: AnyHashable
  package let old: Any?
  package let new: Any?

  package init(_ key: AnyHashable, _ old: Any?, _ new: Any?) {
    (self.key, self.old, self.new) = (key, old, new)
  }
}

/// A value that has parts (M5).
package protocol Keyed {
  init()

  subscript(part key: AnyHashable) -> Any? { get set }

  /// The edits that lead here from `old`, which is of the same type.
  func edits(from old: Any) -> [KeyEdit]
}

extension Dictionary: Keyed {
  package subscript(part key: AnyHashable) -> Any? {
    get { self[key.base as! Key].map { $0 } }
    set { self[key.base as! Key] = newValue.map { $0 as! Value } }
  }

  package func edits(from old: Any) -> [KeyEdit] {
    let (old, keys, values) = (old as! Self, Comparer<Key>(), Comparer<Value>())
    var (edits, kept) = ([KeyEdit](), 0)
    for (key, value) in self {
      guard let index = old.index(forKey: key) else {
        edits.append(KeyEdit(key, nil, .some(value)))
        continue
      }
      kept += 1
      let former = old[index]
      if !keys.areSame(former.key, key) {
        edits += [KeyEdit(former.key, .some(former.value), nil), KeyEdit(key, nil, .some(value))]
      } else if !values.areSame(former.value, value) {
        edits.append(KeyEdit(key, .some(former.value), .some(value)))
      }
    }
    guard kept < old.count else { return edits }
    return old.lazy.filter { index(forKey: $0.key) == nil }.map { .init($0, .some($1), nil) }
      + edits
  }
}

extension Set: Keyed {
  package subscript(part key: AnyHashable) -> Any? {
    get { firstIndex(of: key.base as! Element).map { self[$0] } }
    set {
      remove(key.base as! Element)
      if let newValue { insert(newValue as! Element) }
    }
  }

  package func edits(from old: Any) -> [KeyEdit] {
    let old = old as! Self
    return old.subtracting(self).map { KeyEdit($0, .some($0), nil) }
      + subtracting(old).map { KeyEdit($0, nil, .some($0)) }
  }
}
