/// Removing elements, and erasing them.
extension Document {
  /// Visits `element` and those inside it, where the model has them or else where they have their places. `visit` says
  /// whether to look inside.
  func forEach(in element: ContainerState, _ visit: (ContainerState) -> Bool) {
    var (due, seen) = ([element], Set<Int>())
    while let container = due.popLast() {
      guard seen.insert(container.number).inserted, visit(container) else { continue }
      for list in container.lists {
        list.forEachSeat { inner, _ in
          if (inner.binding.list ?? inner.list) === list { due.append(inner) }
        }
      }
    }
  }

  /// Removes an element, or with `.noted` dismisses its conflicts with these authors.
  func mark(
    _ element: ContainerState, as kind: Presence.Kind, about isMeant: (Dot) -> Bool = { _ in true },
    in change: Change
  ) {
    var seen = Vector()
    func note(_ dot: Dot) {
      if sites.isEdit(dot) && (kind == .noted || dot.site != change.site) && isMeant(dot) {
        seen.add(dot)
      }
    }
    forEach(in: element) { container in
      container.forEachEdit(note)
      if container !== element { container.forEachMove(note) }
      return true
    }
    element.mark(Presence(kind: kind, dot: change.nextDot(), seen: seen.dots), in: change)
  }

  func restore(_ element: ContainerState, in change: Change) {
    element.mark(Presence(kind: .restored, dot: change.nextDot()), in: change)
  }

  /// Drops a default child that only the private start has had.
  func forget(_ child: ContainerState) {
    var inside: [ContainerState] = []
    forEach(in: child) {
      inside.append($0)
      return true
    }
    for container in inside { container.clear() }
  }

  func emptyTrash(in change: Change) {
    var (erased, seen) = ([Int: ContainerState](), Vector())
    for removed in containers where removed.isRemoved {
      forEach(in: removed) { container in
        guard !container.isErased else { return container === removed }
        if let seat = container.places.first?.seat, seat.turn > 0 { seen.add(seat.position) }
        return erased.updateValue(container, forKey: container.number) == nil
      }
    }
    guard !erased.isEmpty else { return }
    let (dot, dots) = (change.nextDot(), seen.dots)
    for container in erased.values {
      container.mark(
        Presence(kind: container.isRemoved ? .erased : .erasedInside, dot: dot, seen: dots),
        in: change)
    }
  }
}
