/// A model's document, on which a patch's operations are tried without touching the model (J6).
final class PatchedDocument {
  private let model: any VarContainer
  private let codecs: Codecs
  private var root: Draft
  private var growth = 0

  init(of model: any VarContainer, codecs: Codecs) {
    (self.model, self.codecs) = (model, codecs)
    root = Draft(.container(model, Seat(root: model)))
  }

  /// What it takes to make the model equal to the patched document.
  func plan(_ operations: [PatchOperation]) throws -> RestorePlan {
    func fault(_ index: Int, _ reason: String, _ underlying: (any Error)? = nil)
      -> VarContainerError
    {
      let path = operations[index].path.text.shortened(to: 1000)
      return VarContainerError(operation: index, path: path, reason, underlying: underlying)
    }
    for (index, operation) in operations.enumerated() {
      do {
        try perform(operation, index)
      } catch {
        let error = VarContainerError(ofPatch: error)
        throw fault(index, error.description, error.underlyingError)
      }
    }
    let plan = RestorePlan(codecs, isStrict: true)
    guard let last = root.editor ?? root.writer else { return plan }
    do {
      try Reconciler(for: plan).reconcile(model, with: root)
      for (place, offset, type) in plan.keyedValues {
        let steps = place.steps(to: offset)
        guard let draft = trace(steps).draft else { continue }
        try plan.refuseIgnoredKeys(in: draft.json(codecs), of: type, at: steps)
      }
    } catch {
      let error = VarContainerError(ofPatch: error)
      throw fault(trace(error.steps).culprit ?? last, error.description, error.underlyingError)
    }
    return plan
  }

  // MARK: Operations

  private func perform(_ operation: PatchOperation, _ index: Int) throws {
    let path = operation.path.tokens
    switch operation.kind {
    case .add(let value):
      try add(Draft(value), at: path, index)
    case .remove:
      _ = try remove(at: path, index)
    case .replace(let value):
      if !path.isEmpty { _ = try remove(at: path, index) }
      try add(Draft(value), at: path, index)
    case .move(let from):
      if path == from.tokens { return _ = try source(from) { try value(at: $0) } }
      guard !path.starts(with: from.tokens) else {
        throw Refusal("A value can't be moved into itself.")
      }
      try add(source(from) { try remove(at: $0, index) }, at: path, index)
    case .copy(let from):
      var bytes: [UInt8] = []
      let height = try source(from) { try value(at: $0) }.write(to: &bytes, codecs: codecs)
      try grow(by: bytes.count)
      try add(Draft(copied: bytes, height: height), at: path, index)
    case .test(let expected):
      let actual = try value(at: path).json(codecs)
      guard expected.isEqual(to: actual) else {
        throw Refusal("The test failed: expected \(expected.excerpt), but found \(actual.excerpt).")
      }
      // Padding would let a short test stand for any amount of reading.
      try grow(by: max(0, actual.bytes.count - 64 - 8 * expected.bytes.count))
    }
  }

  private func source(_ from: Pointer, _ find: ([JSON.Key]) throws -> Draft) throws -> Draft {
    do {
      return try find(from.tokens)
    } catch let refusal as Refusal {
      throw Refusal("\"from\" is \"\(from.text.shortened(to: 1000))\". " + refusal.reason)
    }
  }

  private func grow(by count: Int) throws {
    growth += count
    guard growth > PatchLimits.growth else { return }
    throw Refusal("The patch copies more than \(PatchLimits.growth >> 20) MiB.")
  }

  /// The values from the root down to the one at `path`.
  private func chain(to path: some Sequence<JSON.Key>) throws -> [Draft] {
    var chain = [root]
    for token in path { chain.append(try chain[chain.count - 1].child(token, codecs: codecs)) }
    raiseHeights(of: chain)
    return chain
  }

  private func raiseHeights(of chain: [Draft]) {
    for (inner, outer) in zip(chain.reversed(), chain.reversed().dropFirst()) {
      outer.height = max(outer.height, inner.height + 1)
    }
  }

  private func value(at path: [JSON.Key]) throws -> Draft { try chain(to: path).last! }

  private func add(_ value: Draft, at path: [JSON.Key], _ index: Int) throws {
    guard path.count + value.height <= PatchLimits.depth else { throw Refusal.tooDeep }
    value.writer = index
    guard let token = path.last else { return root = value }
    let chain = try chain(to: path.dropLast())
    try chain[chain.count - 1].add(value, at: token, codecs: codecs)
    raiseHeights(of: chain + [value])
    for draft in chain { draft.editor = index }
  }

  private func remove(at path: [JSON.Key], _ index: Int) throws -> Draft {
    guard let token = path.last else { throw Refusal("The whole document can't be removed.") }
    let chain = try chain(to: path.dropLast())
    for draft in chain { draft.editor = index }
    return try chain[chain.count - 1].remove(token, by: index, codecs: codecs)
  }

  /// The value at `steps` in the patched document, and the operation that answers for what is there.
  private func trace(_ steps: [Step]) -> (draft: Draft?, culprit: Int?) {
    var (draft, culprit) = (root, root.writer)
    for step in steps {
      let tokens: [JSON.Key] =
        switch step {
        case .key(let key): (((try? codecs.written([key])) ?? []) + [key]).map(JSON.Key.init)
        case .offset(let offset): [JSON.Key(String(offset))]
        }
      guard let child = tokens.lazy.compactMap({ try? draft.child($0, codecs: self.codecs) }).first
      else { return (nil, draft.removers[tokens[0]] ?? culprit ?? draft.editor) }
      (draft, culprit) = (child, child.writer ?? culprit)
    }
    return (draft, draft.writer ?? draft.editor ?? culprit)
  }
}

extension VarContainerError {
  fileprivate init(ofPatch error: any Error) {
    if let reason = (error as? Refusal)?.reason ?? (error as? JSON.SyntaxError)?.reason {
      self.init(at: [], reason)
    } else {
      self.init(error, at: [], skipping: .max)
    }
  }
}

extension JSON {
  fileprivate var excerpt: String { String(decoding: bytes.prefix(400), as: UTF8.self).shortened }
}
