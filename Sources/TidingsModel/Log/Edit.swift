/// What has happened to one member, in terms of its parts.
package enum Edit {
  case set(old: Any, new: Any)
  /// Keys of a dictionary, or members of a set, came, went or changed.
  case setKeys([KeyEdit])
  /// A `.counter` changed by this much.
  case add(Int)
  case spliceText([TextSplice])
  /// Elements were inserted, moved, replaced or removed. A `.child` is a list of at most one.
  case editList(ListEdit<Any>)

  /// The edit that takes this one back.
  package var inverted: Edit {
    switch self {
    case .set(let old, let new): .set(old: new, new: old)
    case .setKeys(let edits): .setKeys(edits.reversed().map { .init($0.key, $0.new, $0.old) })
    case .add(let amount): .add(0 &- amount)
    case .spliceText(let splices): .spliceText(splices.reversed().map(\.inverted))
    case .editList(let edit): .editList(edit.inverted)
    }
  }

  /// Returns a function that makes the edit. Counts and texts are worked out now, so that two Vars that are
  /// bound to each other can both get the same edit.
  package func prepare(for source: any MemberSource) -> () -> Void {
    switch self {
    case .set(_, let new):
      return { source.setAny(new) }
    case .setKeys(let edits):
      return {
        var value = source.anyValue as! any Keyed
        for edit in edits { value[part: edit.key] = edit.new }
        source.setAny(value)
      }
    case .add(let amount):
      return Edit.set(old: 0, new: source.anyValue as! Int &+ amount).prepare(for: source)
    case .spliceText(let splices):
      let variable = source as! Variable<String>
      guard let text = splices.applied(to: variable.storedValue) else { return {} }
      return { variable.set(text, madeBy: splices) }
    case .editList(let edit):
      let new = zip(edit.splice.arrivals, edit.new).map {
        $0.link == nil || $0.isReplaced ? $1 : nil
      }
      return { [make = (source as! any AnyVarList).prepareAny(edit.splice)] in make(new) }
    }
  }
}

extension ListEdit<Any> {
  /// The edit between two optional containers.
  init(fromChild old: Any, to new: Any) {
    var (old, new) = (old as? any VarContainer, new as? any VarContainer)
    if old === new { (old, new) = (nil, nil) }
    let splice = Splice(
      departures: old == nil ? [] : [0], arrivals: new == nil ? [] : [.init(offset: 0)])
    self.init(splice, old: old.map { [$0] } ?? [], new: new.map { [$0] } ?? [])
  }
}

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
