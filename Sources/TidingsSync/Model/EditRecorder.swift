/// Writes the model's own edits in the document.
final class EditRecorder {
  let binder: Binder
  var document: Document { binder.document }
  /// Nil while the start is taken.
  var index: ModelIndex?
  /// Gives the change that edits go in.
  var change: () -> Change = { fatalError("There is no change to record in.") }
  /// The first reason why something has been left out.
  @exclusivity(unchecked) var fault: (any Error)?
  private var omissions = KeyedList<ObjectIdentifier, (member: MemberState, error: any Error)>()

  /// The elements that have left their lists since the last `finish`.
  @exclusivity(unchecked) var departed = Few<ContainerState>()
  /// The lists that have an element which was refused.
  var refusing: [ElementListState] = []
  /// The members whose edits are to be found by comparing values.
  var stale: [MemberState] = []
  /// The containers whose values are still to be taken, as they were at a time of the action.
  var newborn:
    [(object: any VarContainer, state: ContainerState, birth: Birth, path: ModelPath, time: Int)] =
      []
  /// The next generation of the names that have had several.
  var generations: [UInt64: UInt64] = [:]

  /// The records that are being read: how many reads there have been, and the times before and after these.
  private(set) var read = (number: 0, start: 0, end: 0, replay: Replay?.none)

  init(for binder: Binder) { self.binder = binder }

  /// What a member held at a time of the action that is being read.
  func value(of source: any MemberSource, at time: Int) -> Any {
    read.replay?.value(of: source, after: time) ?? source.anyValue
  }

  /// Notes why an edit of `member` is left out.
  func note(_ error: any Error, in member: MemberState) {
    if fault == nil { fault = error }
    omissions.set((member, error), for: ObjectIdentifier(member))
  }

  /// Why the document still lacks something that the model has, if it does.
  func omission() -> (any Error)? {
    guard !omissions.all.isEmpty else { return nil }
    omissions = KeyedList(
      omissions.all.filter { $1.member.binding.isDetached && $1.member.owner.binding.object != nil }
    )
    return omissions.all.first { binder.isInside($1.member.owner) }?.value.error
  }

  /// Takes all that the model holds as its start.
  func takeStart(_ stamp: Stamp) throws {
    let path = ModelPath()
    binder.bind(document.root, to: binder.model, try binder.layout(of: binder.model, at: path))
    newborn = [(binder.model, document.root, Birth(stamp: stamp, isStart: true), path, 0)]
    takeNewborn()
    if let fault { throw fault }
    _ = document.settle()
  }

  // MARK: Reading the log

  func record(_ parts: Commit.Parts, _ replay: Replay) {
    read = (read.number + 1, parts.start, parts.end, replay)
    defer { read.replay = nil }
    let records = parts.quiet.isEmpty ? parts.changed : parts.changed + parts.quiet
    // Elements first, since what happens to them decides whether the other edits are inside the model.
    var edits = Few<(list: ElementListState, edit: ListEdit<Any>)>()
    for record in records where record.member.field.holdsContainers {
      guard let edit = record.listEdit else { continue }
      for member in members(of: record) { edits.append((knownObject(member), edit)) }
    }
    if !edits.isEmpty { rearrange(edits) }
    for (index, record) in records.enumerated() where !record.member.field.holdsContainers {
      for member in members(of: record) {
        apply(
          record.edit, to: member, values: member.shape == .text ? record.values : nil,
          isQuiet: index >= parts.changed.count)
      }
    }
    compareStale()
    guard !refusing.isEmpty && !edits.isEmpty else { return }
    // An edit of one list may end the cause of another's refusal. One that has left is compared when it comes back.
    let lists = exchange(&refusing, with: []).filter { list in
      list.binding.isDetached && binder.isInside(list.owner)
        && list.owner.binding.object.map(index!.contains) == true
    }
    refusing = lists.filter { $0.binding.wholeRead == read.number }
    stale = lists
    compareStale()
  }

  /// The states that a record's edit is to be made in. The others are dealt with here.
  private func members(of record: Record) -> Few<MemberState> {
    var members = Few<MemberState>()
    for owner in record.member.owners {
      guard let object = owner.node.container, let state = state(of: object, owner.node),
        let layout = state.binding.layout, owner.field.index < layout.fields.count
      else { continue }
      let field = layout.fields[owner.field.index]
      let bound = state.member(shownIn: field)
      if let bound, bound.binding.isBeingShown || bound.binding.wholeRead == read.number {
        continue
      }
      let isInside = binder.isInside(state)
      let member = bound?.shape == field.shape ? bound! : begin(field, of: object, in: state)
      if !isInside { detach(member, from: record.target.source) }
      if isInside && member.binding.isDetached { stale.append(member) }
      if !member.binding.isDetached { members.append(member) }
    }
    return members
  }

  /// The state of a text, if an edit that is made now can go straight into it.
  func text(of member: Member) -> TextState? {
    let owner = member.owner
    guard !member.isShared, let object = owner.node.container, let state = binder.state(of: object),
      let layout = state.binding.layout, owner.field.index < layout.fields.count,
      let text = state.member(shownIn: layout.fields[owner.field.index]), text.shape == .text,
      !text.binding.isDetached, binder.isInside(state)
    else { return nil }
    return knownObject(text) as TextState
  }

  /// A container that a newer version of its class has by default comes into the document with its first edit.
  private func state(of object: any VarContainer, _ node: ModelNode) -> ContainerState? {
    if let state = binder.state(of: object) { return state }
    for hop in index?.route(toHolderOf: node) ?? [] {
      guard let outer = hop.node.container, let state = binder.state(of: outer),
        binder.isInside(state),
        let field = state.binding.layout?.fields[hop.field.index]
      else { break }
      if state.member(shownIn: field) == nil {
        _ = begin(field, of: outer, in: state)
      }
    }
    return binder.state(of: object)
  }

  /// Gives the document a member that it lacks, or has in another shape, with the value from before this read.
  private func begin(_ field: FieldLayout, of object: any VarContainer, in state: ContainerState)
    -> MemberState
  {
    let former = state.member(shownIn: field)
    former?.binding = MemberBinding()
    let member = state.member(field.key, field.shape)
    member.binding.field = field
    // Outside the model it gets no value yet, and its whole one when it comes back.
    member.binding.isDetached = !binder.isInside(state)
    guard field.shape != .value && !member.binding.isDetached else { return member }
    let birth = Birth(stamp: change().next(), isStart: true)
    seed(
      member, of: object, by: birth, wasSet: former != nil, at: binder.modelPath(to: member),
      time: read.start)
    takeNewborn()
    return member
  }

  // MARK: Values

  /// A quiet edit counts only if it changes what is saved.
  func apply(
    _ edit: Edit, to member: MemberState, values: (old: Any, new: Any)?, isQuiet: Bool
  ) {
    let field = member.binding.field!
    func json(_ value: Any, _ codec: Codec = field.codec) throws -> JSON {
      try codec.json(of: value, at: binder.modelPath(to: member))
    }
    do {
      switch edit {
      case .set(let old, let new):
        let new = try json(new)
        if isQuiet && (try? json(old)).isSpelt(like: new) { return }
        (knownObject(member) as ValueState).register.write(new, in: change())
      case .add(let amount):
        if amount == 0 { return }
        (knownObject(member) as CounterState).add(amount, in: change())
      case .spliceText(let splices):
        let text: TextState = knownObject(member)
        let whole = text.fitted(splices, from: values!.old as! String, to: values!.new as! String)
        if whole.isEmpty { return }
        text.apply(whole, in: change())
      case .setKeys(let edits):
        let parts = try edits.map { edit in
          var part = (field.field.valueType as! any Keyed.Type).init()
          part[part: edit.key] = edit.new ?? edit.old
          return try json(part)
        }
        if parts.isEmpty { return }
        for (edit, part) in zip(edits, parts) {
          (knownObject(member) as KeyedState).write(
            edit.new == nil ? nil : part, for: KeyedState.identity(ofPart: part), in: change())
        }
      case .editList(let edit):
        if edit.isEmpty { return }
        let values = try zip(edit.splice.arrivals, edit.new).map {
          $0.link == nil || $0.isReplaced ? try json($1, field.rowCodec) : nil
        }
        (knownObject(member) as ValueListState).apply(edit.splice, values, in: change())
      }
      document.noteChange(of: member)
    } catch {
      note(error, in: member)
      detach(member, from: member.owner.binding.object.map(field.field.source))
    }
  }
}
