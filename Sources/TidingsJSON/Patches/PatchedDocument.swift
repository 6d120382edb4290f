/// A document on which a patch's operations are tried, without touching the model (J6).
final class PatchedDocument {
  private let coder: Coder
  private(set) var root: Draft
  private var growth = 0

  init(_ root: Draft, _ coder: Coder) { (self.root, self.coder) = (root, coder) }

  /// What it takes to make `model` equal to its patched document.
  static func plan(_ operations: [PatchOperation], for model: any VarContainer, _ coder: Coder)
    throws -> RestorePlan
  {
    let document = PatchedDocument(
      Draft(.container(model, holder: nil), at: ModelPath(), coder), coder)
    let plan = RestorePlan(coder, isPatch: true)
    var current: Int?
    do {
      for (index, operation) in operations.enumerated() {
        current = index
        try document.perform(operation, index)
      }
      current = nil
      try plan.fill { try Reconciler(model, for: plan).reconcile(document.root) }
      return plan
    } catch {
      let error = VarContainerError(error, at: ModelPath())
      let index = current ?? document.culprit(at: error.keys) ?? operations.count - 1
      let path = operations[index].path.text.shortened(to: 1000)
      throw VarContainerError(
        operation: index, path: path, error.description, underlying: error.underlyingError)
    }
  }

  // MARK: Operations

  func perform(_ operation: PatchOperation, _ index: Int) throws {
    let path = operation.path.tokens
    switch operation.kind {
    case .add(let value):
      try check(operation.expects, at: path)
      try add(Draft(value, in: root, height: value.extent.height), for: operation, index)
    case .remove:
      _ = try remove(at: path, for: operation, index)
    case .replace(let value):
      try check(operation.expects, at: path)
      // A nil inside a value has no key either.
      if !path.isEmpty, try find(path).value != nil || !holds(.null, at: path) {
        _ = try remove(at: path, for: nil, index)
      }
      try add(Draft(value, in: root, height: value.extent.height), for: operation, index)
    case .move(let from):
      if path == from.tokens { return _ = try source(from, value) }
      guard !path.starts(with: from.tokens) else {
        throw Refusal("A value can't be moved into itself.")
      }
      try add(source(from) { try remove(at: $0, for: operation, index) }, for: operation, index)
    case .copy(let from):
      let json = try source(from, value).json()
      let (size, height) = json.extent
      try grow(by: size)
      try add(Draft(json, in: root, height: height), for: operation, index)
    case .test(let expected):
      guard try holds(expected, at: path) else {
        throw Refusal(
          "The test failed: expected \(expected.excerpt), but found \(try value(at: path).json().excerpt)."
        )
      }
      try check(operation.expects, at: path)
    }
  }

  private func holds(_ expected: JSON, at path: [String]) throws -> Bool {
    let (chain, value) = try find(path)
    if let value, expected.isEqual(to: try value.json()) { return true }
    // Only the innermost draft that is part of the model knows how the value is read.
    let drafts = chain + (value.map { [$0] } ?? [])
    guard let depth = drafts.lastIndex(where: { $0.source != nil }) else { return false }
    if case .container = drafts[depth].content, depth < path.count { return false }
    let copy = PatchedDocument(Draft(try drafts[depth].json(), in: root), coder)
    try grow(by: copy.root.json().extent.size - 8 * expected.extent.size)
    try copy.perform(
      PatchOperation(
        kind: value == nil ? .add(expected) : .replace(expected),
        path: Pointer(tokens: Array(path[depth...]))), 0)
    return try drafts[depth].wouldBeUnchanged(by: copy.root.json(), coder)
  }

  private func check(_ expected: PatchOperation.Expectation, at path: [String]) throws {
    guard expected.isAbsent || expected.count != nil || expected.digest != nil else { return }
    let (chain, value) = try find(path)
    func failure(_ what: String) -> Refusal { Refusal("The test failed: expected \(what).") }
    if expected.isAbsent, let value, !value.isNil {
      throw failure("nothing, but found \(try value.json().excerpt)")
    }
    let array = try zip(chain, path).reversed().lazy.compactMap { draft, token in
      try draft.open().map { ($0, token) }
    }.first
    if let count = expected.count, let found = array?.0.count, count != found {
      throw failure("a list of \(count), but found one of \(found)")
    }
    guard let digest = expected.digest, var actual = try value?.json() else { return }
    if let span = expected.span, let (pieces, token) = array {
      let start = try Pointer.offset(token, among: pieces.count)
      actual = .array(
        try pieces.items(in: start..<start + max(0, min(span, pieces.count - start))).map {
          try $0.json()
        })
    }
    // Digests are cheap, and a patch that has merged from many may have many.
    if !path.isEmpty || chain.isEmpty && root.isTouched { try grow(by: actual.extent.size / 16) }
    guard actual.digest.isEqual(to: digest) else {
      throw failure("other content here than there is")
    }
  }

  private func source(_ from: Pointer, _ find: ([String]) throws -> Draft) throws -> Draft {
    do {
      return try find(from.tokens)
    } catch let refusal as Refusal {
      throw Refusal("\"from\" is \"\(from.text.shortened(to: 1000))\". " + refusal.reason)
    }
  }

  private func grow(by count: Int) throws {
    growth += max(0, count)
    guard growth > PatchLimits.growth else { return }
    throw Refusal("The patch copies or compares more than \(PatchLimits.growth >> 20) MiB.")
  }

  private func missing(_ token: String) -> Refusal {
    Refusal("There is no key \"\(token.shortened)\" here.")
  }

  /// The values from the root down to the one that holds `path`.
  private func chain(to path: [String]) throws -> [Draft] {
    var chain = path.isEmpty ? [] : [root]
    for token in path.dropLast() {
      guard let child = try chain[chain.count - 1].child(token), !child.isNil else {
        throw missing(token)
      }
      chain.append(child)
    }
    return chain
  }

  private func find(_ path: [String]) throws -> (chain: [Draft], value: Draft?) {
    let chain = try chain(to: path)
    return (chain, try path.last.map { try chain[chain.count - 1].child($0) } ?? root)
  }

  private func value(at path: [String]) throws -> Draft {
    guard let value = try find(path).value else { throw missing(path[path.count - 1]) }
    return value
  }

  private func add(_ value: Draft, for operation: PatchOperation, _ index: Int) throws {
    let path = operation.path.tokens
    guard path.count + value.height <= PatchLimits.depth else { throw PatchLimits.tooDeep }
    value.writer = index
    guard let token = path.last else { return root = value }
    let chain = try chain(to: path)
    try chain[chain.count - 1].add(value, at: token)
    note(operation, index, along: chain, to: value)
  }

  private func remove(at path: [String], for operation: PatchOperation?, _ index: Int) throws
    -> Draft
  {
    guard let token = path.last else { throw Refusal("The whole document can't be removed.") }
    let chain = try chain(to: path)
    guard let removed = try chain[chain.count - 1].remove(token, by: index) else {
      throw missing(token)
    }
    if case .remove = operation?.kind {
      note(operation, index, along: chain)
    } else {
      note(nil, index, along: chain)
    }
    return removed
  }

  private func note(
    _ operation: PatchOperation?, _ index: Int, along chain: [Draft], to value: Draft? = nil
  ) {
    for (depth, draft) in chain.enumerated() {
      (draft.editor, draft.height) = (
        index, max(draft.height, chain.count - depth + (value?.height ?? 0))
      )
      guard case .member(let field, _) = draft.source, field.role == .value, var inner = operation
      else { continue }
      inner.path.tokens.removeFirst(depth)
      switch inner.kind {
      case .move(let from) where from.tokens.starts(with: operation!.path.tokens[..<depth]):
        inner.kind = .move(from: Pointer(tokens: Array(from.tokens[depth...])))
      case .move, .copy: inner.kind = (try? value?.json()).map { .add($0) } ?? inner.kind
      default: break
      }
      draft.operations.append(inner)
    }
  }

  /// The operation that answers for what the patched document has at `keys`.
  private func culprit(at keys: [PathKey]) -> Int? {
    var (draft, culprit) = (root, root.writer)
    for key in keys {
      let tokens = [
        key.intValue == nil ? coder.written(key.stringValue, in: ModelPath()) : key.stringValue,
        key.stringValue,
      ]
      guard let child = tokens.lazy.compactMap({ try? draft.child($0) }).first else {
        return draft.removers[tokens[0]] ?? culprit ?? draft.editor
      }
      (draft, culprit) = (child, child.writer ?? culprit)
    }
    return draft.writer ?? draft.editor ?? culprit
  }
}
