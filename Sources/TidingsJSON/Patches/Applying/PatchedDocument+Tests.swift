extension PatchedDocument {
  /// Whether a `test` holds. Inside a value, only the draft of that whole value knows how it is read.
  func holds(_ expected: JSON, at place: Place, _ path: [String]) throws -> Bool {
    if let value = place.value, expected.isEqual(to: try value.json()) { return true }
    let drafts = place.chain + (place.value.map { [$0] } ?? [])
    guard let depth = drafts.lastIndex(where: { type(of: $0) != Draft.self }),
      depth == path.count || !(drafts[depth] is ContainerDraft)
    else { return false }
    let whole = try drafts[depth].json()
    try grow(by: whole.extent.size - 8 * expected.extent.size)
    let (copy, inner) = (
      PatchedDocument(Draft(whole, root.coder)), Pointer(tokens: Array(path[depth...]))
    )
    try copy.perform(
      PatchOperation(kind: place.value == nil ? .add(expected) : .replace(expected), path: inner), 0
    )
    return try drafts[depth].isReadAlike(copy.root.json()) == true
  }

  func check(_ expected: Expectation, at place: Place, _ path: [String]) throws {
    func failure(_ what: String) -> Refusal { Refusal("The test failed: expected \(what).") }
    if expected.isAbsent, let value = place.value, !value.isNil {
      throw failure("nothing, but found \(try value.json().excerpt)")
    }
    let depth = place.chain.lastIndex { $0.items != nil }
    let items = depth.flatMap { place.chain[$0].items }
    if let count = expected.count, let items, count != items.count {
      throw failure("a list of \(count), but found one of \(items.count)")
    }
    guard let digest = expected.digest, var actual = try place.value?.json() else { return }
    if let span = expected.span, let items, let start = Int(path[depth!]) {
      let end = start + max(0, min(span, items.count - start))
      actual = .array(try items.items(in: start..<end).map { try $0.json() })
    }
    // Digests are cheap, and a patch that has merged from many may have many.
    if !path.isEmpty || root.isTouched { try grow(by: actual.extent.size / 16) }
    guard actual.digest.isEqual(to: digest) else {
      throw failure("other content here than there is")
    }
  }
}
