/// A document on which a patch's operations are tried, without touching the model (J6).
final class PatchedDocument {
  /// The drafts from the root down to the one that holds a path, and what is at that path.
  typealias Place = (chain: [Draft], value: Draft?)

  private(set) var root: Draft
  private var growth = 0

  init(_ root: Draft) { self.root = root }

  /// What it takes to make `model` equal to its patched document.
  static func plan(_ operations: [PatchOperation], for model: any VarContainer, _ coder: Coder)
    throws -> RestorePlan
  {
    let root = ContainerDraft(model, in: nil, at: ModelPath(), coder)
    let document = PatchedDocument(root)
    var index = 0
    do {
      for operation in operations {
        try document.perform(operation, index)
        index += 1
      }
      return try RestorePlan(for: model, coder, isPatch: true) { plan in
        if document.root === root && root.isItself {
          return try root.reconcile(in: plan, at: root.path)
        }
        try plan.readModel(from: document.root.finalJSON())
      }
    } catch {
      let error = VarContainerError(error, at: root.path)
      if index == operations.count { index = document.culprit(at: error.keys) ?? index - 1 }
      let path = operations[index].path.text.shortened(to: 1000)
      throw VarContainerError(
        operation: index, path: path, error.description, underlying: error.underlyingError)
    }
  }

  func perform(_ operation: PatchOperation, _ index: Int) throws {
    let path = operation.path.tokens
    let value: Draft
    var known: [Draft]?
    switch operation.kind {
    case .test(let expected):
      let place = try find(path)
      guard try holds(expected, at: place, path) else {
        let found = try require(place, path).json()
        throw Refusal("The test failed: expected \(expected.excerpt), but found \(found.excerpt).")
      }
      return try check(operation.expects, at: place, path)
    case .remove:
      return try note(operation, index, along: remove(at: path, index).chain)
    case .add(let json), .replace(let json):
      if operation.expects.isAbsent || operation.expects.digest != nil {
        try check(operation.expects, at: find(path), path)
      }
      // An object's member is simply set. A nil inside a value has no key, but may be replaced too.
      if case .replace = operation.kind, case let place = try find(path) {
        let isRemoved =
          try place.chain.last?.items != nil || place.value == nil && !holds(.null, at: place, path)
        if isRemoved { _ = try remove(at: path, index) }
        known = place.chain
      }
      value = Draft(json, root.coder)
      value.height = json.extent.height
    case .move(let from):
      if path == from.tokens { return _ = try source(from) { try require(find($0), $0) } }
      guard !path.starts(with: from.tokens) else {
        throw Refusal("A value can't be moved into itself.")
      }
      let place = try source(from) { try remove(at: $0, index) }
      try note(PatchOperation(kind: .remove, path: from), index, along: place.chain)
      value = place.value!
    case .copy(let from):
      let json = try source(from) { try require(find($0), $0) }.json()
      let (size, height) = json.extent
      try grow(by: size)
      value = Draft(json, root.coder)
      value.height = height
    }
    guard path.count + value.height <= PatchLimits.depth else { throw PatchLimits.tooDeep }
    value.writer = index
    guard let token = path.last, case let chain = try known ?? chain(to: path) else {
      return root = value
    }
    try chain[chain.count - 1].add(value, at: token)
    try note(operation, index, along: chain, to: value)
  }

  private func chain(to path: [String]) throws -> [Draft] {
    var chain = path.isEmpty ? [] : [root]
    chain.reserveCapacity(path.count)
    for token in path.dropLast() {
      guard let child = try chain[chain.count - 1].child(token), !child.isNil else {
        throw missing(token)
      }
      chain.append(child)
    }
    return chain
  }

  func find(_ path: [String]) throws -> Place {
    let chain = try chain(to: path)
    return (chain, path.isEmpty ? root : try chain[chain.count - 1].child(path[path.count - 1]))
  }

  private func require(_ place: Place, _ path: [String]) throws -> Draft {
    if let value = place.value { value } else { throw missing(path[path.count - 1]) }
  }

  private func missing(_ token: String) -> Refusal {
    Refusal("There is no key \"\(token.shortened)\" here.")
  }

  private func remove(at path: [String], _ index: Int) throws -> Place {
    guard let token = path.last else { throw Refusal("The whole document can't be removed.") }
    let place = try find(path)
    _ = try require(place, path)
    try place.chain[path.count - 1].remove(token, by: index)
    return place
  }

  private func source<Found>(_ from: Pointer, _ find: ([String]) throws -> Found) throws -> Found {
    do {
      return try find(from.tokens)
    } catch let refusal as Refusal {
      throw Refusal("\"from\" is \"\(from.text.shortened(to: 1000))\". " + refusal.reason)
    }
  }

  func grow(by count: Int) throws {
    growth += max(0, count)
    guard growth > PatchLimits.growth else { return }
    throw Refusal("The patch copies or compares more than \(PatchLimits.growth >> 20) MiB.")
  }

  /// Notes that the drafts of `chain` have changed inside.
  private func note(
    _ operation: PatchOperation, _ index: Int, along chain: [Draft], to value: Draft? = nil
  ) throws {
    for (depth, draft) in chain.enumerated() {
      (draft.editor, draft.height) = (
        index, max(draft.height, chain.count - depth + (value?.height ?? 0))
      )
      guard let variable = draft as? VarDraft else { continue }
      var inner = PatchOperation(
        kind: operation.kind, path: Pointer(tokens: Array(operation.path.tokens[depth...])))
      switch inner.kind {
      case .move, .copy:
        // Its source may be outside the Var. Keeping what it moved counts against the limit.
        inner.kind = .add(try value!.json())
        try grow(by: value!.json().extent.size / 16)
      default: break
      }
      variable.operations.append(inner)
    }
  }

  /// The operation that answers for what the patched document has at `keys`.
  private func culprit(at keys: [PathKey]) -> Int? {
    var (draft, culprit) = (root, root.writer)
    for key in keys.map(\.stringValue) {
      let written = root.coder.written(key, in: ModelPath())
      guard let child = (try? draft.child(written)) ?? (try? draft.child(key)) else {
        return draft.removers[written] ?? culprit ?? draft.editor
      }
      (draft, culprit) = (child, child.writer ?? culprit)
    }
    return draft.writer ?? draft.editor ?? culprit
  }
}
