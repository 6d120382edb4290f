/// Finds edits by comparing, where they could not be recorded as they were made.
extension EditRecorder {
  func detach(_ member: MemberState, from source: (any MemberSource)?) {
    guard !exchange(&member.binding.isDetached, with: true), let source,
      !member.shape.holdsContainers
    else { return }
    member.binding.baseline = value(of: source, at: read.start)
  }

  /// Records the difference between what the stale members hold, and what they held when they were last recorded.
  func compareStale() {
    while let member = stale.popLast() {
      guard member.binding.isDetached, member.binding.wholeRead != read.number,
        let field = member.binding.field,
        let object = member.owner.binding.object
      else { continue }
      (member.binding.isDetached, member.binding.wholeRead) = (false, read.number)
      // What merges have brought in the meantime is shown when the action ends.
      if member.unshownSince != nil { document.unshown.append(member) }
      if member.shape.holdsContainers {
        compare(knownObject(member), with: containers(of: field, in: object, at: read.end))
        continue
      }
      let source = field.field.source(in: object)
      let new = value(of: source, at: read.end)
      guard let old = member.binding.baseline.take() else {
        guard member.shape != .value else {
          apply(.set(old: new, new: new), to: member, values: nil, isQuiet: false)
          continue
        }
        let birth = Birth(stamp: change().next(), isStart: false)
        seed(
          member, of: object, by: birth, wasSet: true, at: binder.modelPath(to: member),
          time: read.end)
        continue
      }
      apply(
        Edit(from: old, to: new, of: source, field.field), to: member, values: (old, new),
        isQuiet: true)
      if member.binding.isDetached { member.binding.baseline = old }
    }
  }

  /// Records the fewest edits that leave `list` with these objects.
  func compare(_ list: ElementListState, with objects: [any VarContainer]) {
    let shown = list.shownElements
    lazy var path = binder.modelPath(to: list)
    lazy var present = Set(objects.map(ObjectIdentifier.init))
    lazy var byIdentity = Dictionary(shown.map { ($0.identity, $0) }) { first, _ in first }
    for object in objects where binder.state(of: object) == nil {
      guard let new = try? describe(object, in: list, at: path),
        let element = byIdentity[new.identity],
        let old = element.binding.object, !present.contains(ObjectIdentifier(old)),
        element.binding.layout === new.layout,
        type(of: old) == type(of: object), index?.contains(old) != true
      else { continue }
      replace(old, by: object, in: element)
    }
    let numbers = objects.enumerated().map { binder.state(of: $1)?.number ?? -1 - $0 }
    let splice = ListEdit(from: shown.map(\.number), to: numbers, by: Comparer()).splice
    if !splice.departures.isEmpty || !splice.arrivals.isEmpty {
      arrive(
        splice, splice.arrivals.map { objects[$0.offset] }, in: list,
        after: depart(splice, from: list))
    }
    if !list.binding.isDetached { list.hasRefused = false }
  }

  private func replace(
    _ old: any VarContainer, by new: any VarContainer, in element: ContainerState
  ) {
    let layout = element.binding.layout!
    let bindings = layout.fields.map { field in
      let member = element.members.first { $0.binding.field === field && $0.shape == field.shape }
      if let member {
        detach(member, from: field.field.role == .nested ? nil : field.field.source(in: old))
      }
      return (field, member?.binding.baseline)
    }
    binder.bind(element, to: new, layout)
    for (field, baseline) in bindings {
      let member = element.member(field.key, field.shape)
      member.binding = MemberBinding(field: field, isDetached: true, baseline: baseline)
      stale.append(member)
    }
  }
}
