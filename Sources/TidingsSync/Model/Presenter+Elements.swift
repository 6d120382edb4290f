/// Puts the containers of the model where their places are.
extension Presenter {
  /// Elements by their lists and by the sites that have moved them.
  private struct Batches {
    private struct Name: Hashable {
      let list: ObjectIdentifier
      let site: Int
    }

    private var names = KeyedList<Name, Void>()
    private(set) var all = Few<(list: ElementListState, site: Int, elements: Few<ContainerState>)>()

    mutating func add(_ element: ContainerState, in list: ElementListState) {
      let site = element.lastSite
      let name = Name(list: ObjectIdentifier(list), site: site)
      if let index = names.index(of: name) {
        return all.withElement(at: index) { $0.elements.append(element) }
      }
      names.set((), for: name)
      all.append((list, site, Few(one: element)))
    }
  }

  /// All elements leave before any comes, so the tree never passes through a cycle, nor a list through a repeated id.
  func rearrange(_ moved: Few<ContainerState>, andWhole whole: [ElementListState], _ credit: Credit)
  {
    var (leaving, coming) = (Batches(), Batches())
    var (whole, held, seen) = (whole, Few<any VarContainer>(), Set<Int>())
    if moved.count > 1 { seen.reserveCapacity(moved.count) }
    for element in moved {
      let (place, list) = (element.isRemoved ? nil : element.place, element.binding.list)
      let isWhole = place?.list.needsWholeValue == true || place?.list.owner.binding.layout == nil
      if list == nil && isWhole
        || list === place?.list && element.binding.position == place?.seat.position
      {
        continue
      }
      guard moved.count == 1 || seen.insert(element.number).inserted else { continue }
      if let object = element.binding.object { held.append(object) }
      if let list, list !== place?.list {
        leaving.add(element, in: list)
      }
      guard let list = place?.list, !isWhole, list.owner.binding.object != nil,
        !list.owner.isErased, list.binding.field != nil
      else { continue }
      if !list.binding.isDetached {
        coming.add(element, in: list)
      } else if list.owner.isInModel {
        list.needsWholeValue = true
        whole.append(list)
      }
    }
    var (departures, arrivals) = (Steps(), Steps())
    for (list, site, elements) in leaving.all {
      departures.add(by: site) { self.remove(elements, from: list) }
    }
    for (list, site, elements) in coming.all {
      arrivals.add(by: site) { self.place(elements, in: list) }
    }
    for list in whole {
      guard let object = list.owner.binding.object,
        let field = list.owner.binding.layout?.field(for: list.key)
      else { continue }
      arrivals.add(by: list.lastSite) {
        self.showWhole(list, field, of: object, filling: true)
      }
    }
    departures.run(credit)
    arrivals.run(credit)
    extendLifetime(held)
  }

  private func remove(_ elements: Few<ContainerState>, from list: ElementListState) {
    list.prepareOrder()
    for element in elements
    where element.isErased && binder.isInside(list.owner) && element.outlivesErasure {
      rescued[element.number] = element.binding.object
    }
    let changes = elements.map { RowChange(from: list.piece(of: $0, at: $0.binding.position)) }
    var splice = list.order!.show(changes).splice
    for element in elements { element.binding.list = nil }
    guard let object = list.owner.binding.object, let field = list.binding.field?.field,
      field.role != .nested
    else { return }
    let source = field.source(in: object)
    if list.binding.isDetached || list.needsWholeValue || list.owner.isErased {
      guard !list.binding.isDetached || list.needsWholeValue || binder.isInside(list.owner) else {
        return
      }
      // The order says nothing of where the model has them. An erased object stays whole for whoever holds it.
      let leaving = elements.filter { !$0.isErased || !list.owner.isErased }
      let gone = Set(leaving.compactMap { $0.binding.object.map(ObjectIdentifier.init) })
      let offsets = field.containers(in: object).enumerated().filter {
        gone.contains(ObjectIdentifier($1))
      }
      splice = Splice(departures: offsets.map(\.offset))
    }
    edit(list, in: source) { field.commit(to: source) { (splice, []) } }
  }

  private func place(_ elements: Few<ContainerState>, in list: ElementListState) {
    guard let owner = list.owner.binding.object, let layout = list.binding.field else { return }
    guard list.shape == .elements else {
      return showWhole(list, layout, of: owner, filling: true)
    }
    list.prepareOrder()
    let source = layout.field.source(in: owner)
    var (ids, changes, objects) = (
      IDSet(for: layout.field, count: elements.count), [RowChange](), [Any?]()
    )
    objects.reserveCapacity(elements.count)
    binder.makeRoom(for: elements.count)
    index.makeRoom(for: elements.count)
    lazy var depth = binder.depth(of: list.owner) + 1
    lazy var member = index.member(of: source).flatMap { $0.elementCount > 0 ? $0 : nil }
    for element in elements {
      guard let position = element.place?.seat.position,
        let piece = list.piece(of: element, at: position)
      else { continue }
      if element.binding.list === list {
        changes.append(
          RowChange(from: list.piece(of: element, at: element.binding.position), to: piece))
        objects.append(nil)
      } else {
        guard let object = object(for: element, in: layout, of: owner, list),
          member?.count(of: layout.field.identifiedType!.id(of: object)) ?? 0 == 0,
          ids.insert(object, after: objects)
        else { continue }
        changes.append(RowChange(to: piece))
        objects.append(object)
        element.binding.list = list
        complete(object, of: element, at: depth)
      }
      element.binding.position = position
    }
    fill()
    let (splice, new) = list.order!.show(changes, new: objects)
    edit(list, in: source) { layout.field.commit(to: source) { (splice, new) } }
  }

  /// `filling` says whether new elements get their values before they come in.
  private func showWhole(
    _ list: ElementListState, _ layout: FieldLayout, of owner: any VarContainer, filling: Bool
  ) {
    attach(list, to: layout)
    list.hasRefused = false
    var (objects, wanted) = ([any VarContainer](), [ContainerState]())
    list.forEachSeat { element, position in
      if element.binding.list === list { element.binding.list = nil }
      if element.place?.list === list && element.place?.seat.position == position
        && !element.isRemoved
      {
        wanted.append(element)
      }
    }
    var ids = IDSet(for: layout.field, count: list.shape == .child ? 1 : wanted.count)
    binder.makeRoom(for: wanted.count)
    if filling { index.makeRoom(for: wanted.count) }
    lazy var depth = binder.depth(of: list.owner) + 1
    for element in list.shape == .child ? wanted.prefix(1) : wanted[...] {
      guard let object = object(for: element, in: layout, of: owner, list),
        ids.insert(object, after: objects)
      else { continue }
      objects.append(object)
      (element.binding.list, element.binding.position) = (list, element.place!.seat.position)
      if filling && list.shape == .elements { complete(object, of: element, at: depth) }
    }
    list.showAll()
    if filling { fill() }
    let field = layout.field
    guard field.role != .nested, !field.containers(in: owner).elementsEqual(objects, by: ===) else {
      return
    }
    edit(list, in: field.source(in: owner)) { field.setContainers(objects, in: owner) }
  }

  // MARK: Objects

  /// Nil if this version of the app can't have the element there.
  private func object(
    for element: ContainerState, in layout: FieldLayout, of owner: any VarContainer,
    _ list: ElementListState
  ) -> (any VarContainer)? {
    let (field, known, definition) = (layout.field, element.binding.object, element.definition!)
    do {
      let object: any VarContainer
      switch field.role {
      case .nested: object = field.containers(in: owner)[0]
      case .child:
        if let known, type(of: known) == field.elementType { return known }
        let made = field.makeChild(for: owner)
        if let known, type(of: known) == type(of: made) { return known }
        let type = definition.id.isNull ? nil : type(of: made) as? any IdentifiedContainer.Type
        let id = try type?.readID(in: [(Schema.idKey, definition.id)], binder.coder, at: path)
        object = try id == type?.id(of: made) ? made : type!.make(id!, at: path)
      default:
        guard let type = definition.kind.map({ field.kinds?.types[$0] }) ?? field.identifiedType
        else {
          throw path.error("\"\(definition.kind!.shortened)\" is not one of the list's kinds.")
        }
        if let known, Swift.type(of: known) == type { return known }
        object = try type.make(withID: definition.id, binder.coder, at: path)
      }
      guard object !== known else { return known }
      binder.bind(element, to: object, try binder.layout(of: object, at: path))
      unfilled.append((object, element, field.role == .elements || index.node(of: object) == nil))
      return object
    } catch {
      noteUnreadable(error, in: list)
      return nil
    }
  }

  /// Does now what a new element will need anyway, while its memory is in the processor's cache.
  private func complete(_ object: any VarContainer, of element: ContainerState, at depth: Int) {
    guard !unfilled.isEmpty else { return }
    fill()
    index.node(for: object, at: depth, schema: element.binding.layout?.schema)
  }

  /// Sets the members of the objects that have been made, and of those that are made for them.
  private func fill() {
    while let (object, state, isNew) = unfilled.popLast() {
      for field in state.binding.layout!.fields {
        guard let member = binder.member(for: field, in: state) else { continue }
        if member.shape.holdsContainers {
          showWhole(knownObject(member), field, of: object, filling: false)
          continue
        }
        let source = field.field.source(in: object)
        if isNew {
          showWhole(member, field, in: source)
        } else {
          edit(member, in: source) { showWhole(member, field, in: source) }
        }
      }
    }
  }
}

extension ContainerState {
  /// The site whose edit is taken to have put it where it is, or out of the model.
  fileprivate var lastSite: Int {
    if let removal = presence.first(where: { $0.kind == .removed || $0.isErasure }) {
      return removal.dot.site
    }
    guard let seat = place?.seat ?? places.first?.seat, seat.turn > 0 else {
      return (definition?.stamp.dot ?? .none).site
    }
    return seat.position.site
  }
}
