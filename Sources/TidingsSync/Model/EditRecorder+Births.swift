/// Takes new containers, and their first values, into the document.
extension EditRecorder {
  /// What an object would be in a list.
  struct Description {
    let object: any VarContainer
    let id: JSON
    let identity: UInt64
    let kind: String?
    let layout: Layout
  }

  func describe(_ object: any VarContainer, in list: ElementListState, at path: ModelPath)
    throws -> Description
  {
    let (field, layout) = (list.binding.field!.field, try binder.layout(of: object, at: path))
    if field.role == .child, let owner = list.owner.binding.object {
      try Slot(field, of: owner, at: ModelPath()).checkClass(ofChild: object)
    }
    // A nested container can't be exchanged, so its id says nothing.
    let id =
      field.role == .nested
      ? nil : try layout.schema.identified?.saveID(of: object, binder.coder, at: path)
    if field.role == .elements && id?.isNull != false { throw path.error("The id is missing.") }
    let kind = try field.kind(of: object, at: path)
    return Description(
      object: object, id: id ?? .null, identity: (id ?? .null).identity, kind: kind, layout: layout)
  }

  /// Makes the state of a new element. Its members are taken later.
  func make(
    _ new: Description, in list: ElementListState, by birth: Birth, at path: ModelPath, time: Int
  ) -> ContainerState {
    let home = list.name
    let first = home.name(id: new.identity, kind: new.kind)
    var (name, generation) = (first, generations[first] ?? 0)
    while document.hasContainer(name) {
      generation += 1
      name = home.name(id: new.identity, kind: new.kind, generation: generation)
    }
    if generation > 1 { generations[first] = generation }
    let state = document.container(name)
    state.define(
      .init(stamp: birth.stamp, id: new.id, kind: new.kind, home: name == first ? home : nil))
    binder.bind(state, to: new.object, new.layout)
    newborn.append((new.object, state, birth, path, time))
    return state
  }

  func repeated(_ id: JSON, at path: ModelPath) -> VarContainerError {
    path.error(
      "The id \(String(decoding: id.text(), as: UTF8.self).shortened) is in this list more than once."
    )
  }

  func doubled(at path: ModelPath) -> VarContainerError {
    path.error(
      "This object is in two places of the model. A replica needs each in one: refer to it by its id."
    )
  }

  func refuse(in list: ElementListState, _ error: any Error) {
    // An element that comes back gives up what has gone elsewhere since it left.
    guard list.binding.returnRead != read.number else {
      list.needsWholeValue = true
      return document.noteUnshown(list)
    }
    let isInModel = list.owner.binding.object.map { index?.contains($0) ?? true } == true
    if isInModel && !exchange(&list.hasRefused, with: true) { note(error, in: list) }
    if !exchange(&list.binding.isDetached, with: true) { refusing.append(list) }
  }

  /// Gives a list its first elements. Those that are in the document already come by moves.
  func seed(
    _ list: ElementListState, with objects: [any VarContainer], by birth: Birth, wasSet: Bool,
    at path: ModelPath, time: Int
  ) {
    var (elements, identities) = ([ContainerState](), Set<UInt64>(minimumCapacity: objects.count))
    for (offset, object) in objects.enumerated() {
      let path = list.shape == .elements ? path[offset] : path
      do {
        guard binder.state(of: object) == nil else {
          if index == nil { throw doubled(at: path) }
          (list.binding.isDetached, list.binding.wholeRead) = (true, 0)
          stale.append(list)
          continue
        }
        let new = try describe(object, in: list, at: path)
        guard identities.insert(new.identity).inserted else { throw repeated(new.id, at: path) }
        elements.append(make(new, in: list, by: birth, at: path, time: time))
      } catch {
        refuse(in: list, error)
      }
    }
    for element in elements {
      (element.binding.list, element.binding.position) = (list, Seat.first.position)
    }
    list.seed(elements, wasSet: wasSet, by: birth)
  }

  func takeNewborn() {
    var next = 0
    while next < newborn.count {
      let (object, state, birth, path, time) = newborn[next]
      next += 1
      for field in state.binding.layout!.fields {
        let member = state.member(field.key, field.shape)
        member.binding = MemberBinding(field: field, wholeRead: time == read.end ? read.number : 0)
        let wasSet = field.field.role != .nested && field.field.source(in: object).wasSet
        seed(
          member, of: object, by: birth, wasSet: wasSet,
          at: (try? path.entering(object)[field.field.name]) ?? path, time: time)
      }
      document.noteChange(in: state)
    }
    if next > 0 { newborn = [] }
  }

  func seed(
    _ member: MemberState, of object: any VarContainer, by birth: Birth, wasSet: Bool,
    at path: @autoclosure () -> ModelPath, time: Int
  ) {
    let field = member.binding.field!
    defer { document.noteChange(of: member) }
    guard !member.shape.holdsContainers else {
      return seed(
        knownObject(member), with: containers(of: field, in: object, at: time), by: birth,
        wasSet: wasSet, at: path(), time: time)
    }
    do {
      let json = try field.codec.json(
        of: value(of: field.field.source(in: object), at: time), at: path())
      member.seed(json, wasSet: wasSet, by: birth)
    } catch {
      note(error, in: member)
      member.binding.isDetached = true
    }
  }

  func containers(of field: FieldLayout, in object: any VarContainer, at time: Int)
    -> [any VarContainer]
  {
    guard field.field.role != .nested, read.replay?.hasRecords(after: time) == true else {
      return field.field.containers(in: object)
    }
    let value = value(of: field.field.source(in: object), at: time)
    return value as? [any VarContainer] ?? (value as? any VarContainer).map { [$0] } ?? []
  }
}
