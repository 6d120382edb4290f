import Foundation

/// What ties a container's state to its object.
struct ContainerBinding {
  /// A removed element's object lives only while others hold it, such as an undo history.
  weak var object: (any VarContainer)?
  /// Nil unless it has had an object.
  var layout: Layout?
  /// Where the model has it, which lags behind its place until a merge is shown.
  var list: ElementListState?
  var position = Dot.none
  /// Whether it has left its list in the change that is being recorded. It may yet come to another.
  var hasLeft = false
}

/// What ties a member's state to its Var or list.
struct MemberBinding {
  /// Nil unless that shows this state.
  var field: FieldLayout?
  /// Whether that has edits which the state lacks, since they couldn't be saved or were made outside the model.
  var isDetached = false
  /// Its value from before those. A list of containers needs none.
  var baseline: Any?
  /// The read of the log in which its value was taken whole, so that its records there are not needed.
  var wholeRead = 0
  /// The read in which its container last came back into the model.
  var returnRead = -1
  /// Whether its edits are the `Presenter`'s.
  var isBeingShown = false
}

extension ContainerState {
  func member(shownIn field: FieldLayout) -> MemberState? {
    // Members mostly come in the order of the fields.
    let index = field.field.index
    if index < members.count && members[index].binding.field === field { return members[index] }
    return members.first { $0.binding.field === field }
  }
}

/// Knows which object shows which container of a document.
final class Binder {
  let model: any VarContainer
  let document = Document()
  let coder: Coder
  @exclusivity(unchecked) private var states: [ObjectIdentifier: ContainerState] = [:]
  private var layouts: [ObjectIdentifier: Layout] = [:]
  private var lastLayout: Layout?

  init(of model: any VarContainer) {
    // What a model can hold must reach the other devices, whether or not a JSON file could have it.
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    encoder.nonConformingFloatEncodingStrategy = .convertToString(
      positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
    decoder.nonConformingFloatDecodingStrategy = .convertFromString(
      positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
    (self.model, coder) = (model, Coder(encoder: encoder, decoder: decoder, mindsSkipping: false))
    coder.schemas.refusesUnheardParts = true
  }

  func state(of object: AnyObject) -> ContainerState? {
    if object === model { return document.root }
    return states[ObjectIdentifier(object)].flatMap {
      $0.binding.object === object && !$0.isErased ? $0 : nil
    }
  }

  func layout(of object: any VarContainer, at path: ModelPath) throws -> Layout {
    let schema = try coder.schemas.enter(object, at: path).schema
    if let lastLayout, lastLayout.schema === schema { return lastLayout }
    let layout =
      try layouts[ObjectIdentifier(schema)] ?? Layout(of: object, schema, coder, at: path)
    (layouts[ObjectIdentifier(schema)], lastLayout) = (layout, layout)
    return layout
  }

  /// Call this before binding many objects.
  func makeRoom(for count: Int) { states.makeRoom(for: count) }

  /// Has `object` show `state`, in place of any that did. None of its members is bound yet.
  func bind(_ state: ContainerState, to object: any VarContainer, _ layout: Layout) {
    if states.count == states.capacity {
      states = states.filter { $0.value.binding.object.map(ObjectIdentifier.init) == $0.key }
      states.reserveCapacity(2 * states.count)
    }
    if let former = states.updateValue(state, forKey: ObjectIdentifier(object)),
      former.binding.object === object
    {
      former.binding.object = nil
    }
    if state.binding.layout != nil {
      for member in state.members { member.binding = MemberBinding() }
    }
    (state.binding.object, state.binding.layout) = (object, layout)
  }

  /// The state that a field shows. If a version of the app has changed how it is merged, say by making it a `.text`,
  /// that is the old one until the new one is edited.
  func member(for field: FieldLayout, in state: ContainerState) -> MemberState? {
    // Members mostly come in the order of the fields.
    if !state.hasRivalMembers, field.field.index < state.members.count,
      case let own = state.members[field.field.index], own.shape == field.shape,
      own.key.matches(field.key)
    {
      return own
    }
    let own = state.members.first { $0.shape == field.shape && $0.key.matches(field.key) }
    guard own == nil || state.hasRivalMembers && own?.wasSet == false, !field.shape.holdsContainers
    else { return own }
    let others = state.members.filter {
      $0 !== own && !$0.shape.holdsContainers && $0.key.matches(field.key)
        && (own == nil || $0.wasSet)
    }
    return others.min { $0.shape.rawValue < $1.shape.rawValue } ?? own
  }

  /// The member that a Var or a list of the model shows.
  func member(showing source: AnyObject, in container: ContainerState) -> MemberState? {
    guard let object = container.binding.object else { return nil }
    return container.members.first { member in
      member.binding.field.map {
        $0.field.role != .nested && $0.field.source(in: object) === source
      } ?? false
    }
  }

  /// Whether the model has the container, as far as it has been recorded.
  func isInside(_ state: ContainerState) -> Bool {
    var state = state
    for _ in 0...ModelPath.maximumDepth {
      if state.isRoot || state.binding.hasLeft { return true }
      guard let list = state.binding.list else { return false }
      state = list.owner
    }
    return false
  }

  // MARK: Paths

  /// The property names, with ids in lists, such as `cards[7].title`.
  func path(to member: MemberState) -> String {
    let outer = path(to: member.owner)
    return outer + (outer.isEmpty ? "" : ".") + name(of: member)
  }

  func path(to element: ContainerState, in list: ElementListState) -> String {
    path(to: list) + label(of: element, in: list)
  }

  private func path(to container: ContainerState) -> String {
    let chain = sequence(first: container) { $0.list?.owner }.prefix(ModelPath.maximumDepth + 2)
    return chain.reversed().compactMap { element in
      element.list.map { name(of: $0) + label(of: element, in: $0) }
    }.joined(separator: ".")
  }

  private func name(of member: MemberState) -> String {
    member.owner.binding.layout?.field(for: member.key)?.field.name ?? member.key.names.last!
  }

  private func label(of element: ContainerState, in list: ElementListState) -> String {
    guard list.shape == .elements, let id = element.definition?.id else { return "" }
    return "[\(id.string ?? String(decoding: id.text(), as: UTF8.self))]"
  }

  /// For an error. Its depth is that of the member's owner, from inside.
  func modelPath(to member: MemberState) -> ModelPath {
    ModelPath(depth: depth(of: member.owner) + 1)[path(to: member)]
  }

  func depth(of container: ContainerState) -> Int {
    sequence(first: container) { $0.binding.list?.owner }.prefix(ModelPath.maximumDepth + 2).count {
      _ in true
    } - 1
  }
}
