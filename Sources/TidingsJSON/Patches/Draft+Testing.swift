/// A `test` holds if its value is equal by the RFC, or would be once the model had read it (J6, J9). So a number may
/// have the digits of another encoder, and an element the keys of an older version.
extension Draft {
  func wouldBeUnchanged(by expected: JSON, _ coder: Coder) throws -> Bool {
    let actual = try json()
    if expected.isEqual(to: actual) { return true }
    switch source {
    case nil: return false
    case .container(let container, _):
      return try containerWouldBeUnchanged(container, by: expected, coder)
    case .member(let field, _) where field.role == .values || field.role == .elements:
      guard expected.isArray, let pieces = try open(), case let elements = Array(expected.children),
        elements.count == pieces.count
      else { return false }
      return try zip(pieces.items(in: elements.indices), elements).allSatisfy {
        try $0.wouldBeUnchanged(by: $1, coder)
      }
    case .member(let field, _):
      return field.codableType.map { areAlike(expected, actual, as: $0, isVar: true, coder) }
        ?? false
    case .value(_, let type): return areAlike(expected, actual, as: type, isVar: false, coder)
    }
  }

  private func areAlike<Value: Codable>(
    _ one: JSON, _ other: JSON, as type: Value.Type, isVar: Bool, _ coder: Coder
  )
    -> Bool
  {
    let saved = [one, other].compactMap { json -> JSON? in
      guard let (value, dropped) = try? coder.decode(type, from: json, isVar: isVar, at: path),
        dropped.isEmpty
      else { return nil }
      return try? coder.encode(value, at: path)
    }
    return saved.count == 2 && saved[0].isEqual(to: saved[1])
  }

  /// A member that `expected` lacks must be nil, or as it is in a new element.
  private func containerWouldBeUnchanged(
    _ container: any VarContainer, by expected: JSON, _ coder: Coder
  ) throws
    -> Bool
  {
    try open()
    guard let members = try expected.members(), case .container(let schema, let path) = content
    else { return false }
    for (key, json) in members where try child(key)?.wouldBeUnchanged(by: json, coder) != true {
      return false
    }
    let given = Set(members.map { key(for: $0.key) })
    var fresh: (any VarContainer)?
    for (key, json) in try json().members() ?? [] where !given.contains(key) {
      guard let field = coder.field(writtenAs: key, in: schema, at: path), !field.isOptional,
        let identified = container as? any IdentifiedContainer
      else { return false }
      fresh = try fresh ?? type(of: identified).make(identified.anyID, at: path)
      guard try coder.save(field, of: fresh!, at: path)?.isEqual(to: json) == true else {
        return false
      }
    }
    return true
  }
}
