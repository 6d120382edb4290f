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

  /// The edit between two values that `source` has held. For a text or a list, it is a guess.
  package init(from old: Any, to new: Any, of source: any MemberSource, _ field: Field) {
    self =
      switch field.role {
      case .text: .spliceText(TextSplice.all(from: old as! String, to: new as! String))
      case .counter: .add(new as! Int &- (old as! Int))
      case .child: .editList(ListEdit(fromChild: old, to: new))
      case .values, .elements: .editList((source as! any AnyVarList).edit(from: old, to: new))
      case _ where field.hasParts: .setKeys((new as! any Keyed).edits(from: old))
      default: .set(old: old, new: new)
      }
  }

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
      let count = source.anyValue as! Int &+ amount
      return { source.setAny(count) }
    case .spliceText(let splices):
      let variable = knownObject(source) as Variable<String>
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

extension ListEdit {
  var erased: ListEdit<Any> { ListEdit<Any>(splice, old: old.map { $0 }, new: new.map { $0 }) }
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
