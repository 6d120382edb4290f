/// A Var of a dictionary, which is read and set key by key (M5).
final class DictionaryDraft: VarDraft {
  private var dictionary: any CodableDictionary { slot.source.anyValue as! any CodableDictionary }

  init?(ifOneIsIn slot: Slot, _ coder: Coder) {
    guard slot.field.hasParts, let type = slot.field.valueType as? any CodableDictionary.Type,
      type.hasStringKeys || type.hasIntegerKeys, !coder.wrapsVars
    else { return nil }
    super.init(slot, coder)
  }

  private func part(for key: String) -> AnyHashable? {
    type(of: dictionary).hasStringKeys ? key : Int(key).flatMap { String($0) == key ? $0 : nil }
  }

  override func open() -> Bool { true }

  override func makeMember(_ key: String) -> Draft? {
    part(for: key).flatMap { dictionary[part: $0] }.map {
      ValueDraft($0, at: slot.path[key], coder)
    }
  }

  override func reconcile(in plan: RestorePlan, at path: ModelPath) throws {
    let type = type(of: dictionary).valueType
    let edits = try touchedMembers.map { key, draft in
      guard let part = part(for: key) else {
        throw path[key].error("The key must be a whole number.")
      }
      return KeyEdit(
        part, dictionary[part: part],
        try draft.map { try plan.decode(type, from: $0, at: path[key]) })
    }
    plan.add(Edit.setKeys(edits).prepare(for: slot.source))
  }
}
