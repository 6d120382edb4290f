/// A Var of the model.
class VarDraft: Draft {
  final let slot: Slot
  /// The operations inside its value, with their paths from there.
  final var operations: [PatchOperation] = []

  init(_ slot: Slot, _ coder: Coder) {
    self.slot = slot
    super.init(nil, coder)
  }

  override var isNil: Bool {
    slot.field.isOptional && (slot.source.anyValue as! any AnyOptional).isNil
  }

  override func saved() throws -> JSON { try coder.save(slot) ?? .null }

  override func isReadAlike(_ json: JSON) throws -> Bool? {
    try slot.field.codableType.map { try coder.reads(json, like: self.json(), as: $0, isVar: true) }
      ?? false
  }

  override func reconcile(in plan: RestorePlan, at path: ModelPath) throws {
    if plan.takeEdit(of: slot) { try reconcile(slot.codableType, in: plan, at: path) }
  }

  /// If a handler changes the Var before it is set, the operations are made again on that value (J6).
  private func reconcile<Value: Codable>(
    _ type: Value.Type, in plan: RestorePlan, at path: ModelPath
  ) throws {
    let variable: Variable<Value> = knownObject(slot.source)
    let (old, new) = (
      variable.storedValue, try plan.decode(type, from: finalJSON(), isVar: true, at: path)
    )
    plan.add { [coder, slot, operations] in
      guard !haveSameBits(old, variable.storedValue), let json = try? coder.save(slot) else {
        return variable.set(new)
      }
      let document = PatchedDocument(Draft(json, coder))
      for operation in operations { try? document.perform(operation, 0) }
      variable.set(
        (try? coder.decode(type, from: document.root.json(), isVar: true, at: path).value) ?? new)
    }
  }
}

/// An element of a list of values, or the value of a dictionary's key.
final class ValueDraft: Draft {
  private let value: Any
  private let path: ModelPath

  init(_ value: Any, at path: ModelPath, _ coder: Coder) {
    (self.value, self.path) = (value, path)
    super.init(nil, coder)
  }

  override func saved() throws -> JSON { try coder.save(any: value, at: path) }

  override func isReadAlike(_ json: JSON) throws -> Bool? {
    let type = type(of: value) as! any Codable.Type
    return try coder.reads(json, like: self.json(), as: type, isVar: false)
  }
}

extension Coder {
  fileprivate func reads<Value: Codable>(
    _ one: JSON, like other: JSON, as type: Value.Type, isVar: Bool
  ) -> Bool {
    let saved = [one, other].compactMap { json -> JSON? in
      let read = try? decode(type, from: json, isVar: isVar, at: ModelPath())
      return read?.dropped.isEmpty == true ? try? encode(read!.value, at: ModelPath()) : nil
    }
    return saved.count == 2 && saved[0].isEqual(to: saved[1])
  }
}
