import Foundation

/// Works out what a patched document means for the model. It follows only what the patch touched, and
/// has the new text there read as a restore would read it.
final class Reconciler {
  let plan: RestorePlan
  /// All new text goes through the decoder at once, each part as the one member of an object.
  private var parts: [[UInt8]] = []
  private var readers: [(ObjectReader, NamedKey) throws -> Void] = []

  init(for plan: RestorePlan) { self.plan = plan }

  func reconcile(_ model: any VarContainer, with root: Draft) throws {
    let seat = Seat(root: model)
    if root.isStillTheContainer(isMoveAllowed: false) {
      try reconcile(root, at: seat)
    } else {
      try read([root], key: "", isArray: false, at: []) { [plan] object, key in
        do {
          try plan.read(
            model, at: seat, from: object.nestedContainer(keyedBy: NamedKey.self, forKey: key))
        } catch {
          throw VarContainerError(error, at: [], under: object.codingPath)
        }
      }
    }
    var text = Array(#"{"parts":"#.utf8)
    text.append(exchange(&parts, with: []), between: "[", "]") {
      $0 += $1
      return 0
    }
    try plan.decode(Data(text + [ascii("}")])) { [plan, readers] decoder in
      let root = try decoder.container(keyedBy: NamedKey.self)
      var array = try root.nestedUnkeyedContainer(forKey: root.allKeys[0])
      for read in readers {
        let object = try array.nestedContainer(keyedBy: NamedKey.self)
        try read(object, object.allKeys[0])
      }
      try plan.finish()
    }
  }

  /// Follows the edits inside a container that is still itself.
  func reconcile(_ draft: Draft, at seat: Seat) throws {
    guard draft.editor != nil, let (layout, codec) = draft.description else { return }
    if stackLacksRoom() { throw VarContainerError(at: seat.steps, tooDeepForStack) }
    if draft.isRearranged {
      let known = (codec.entries.map(\.written) + (codec.writtenID.map { [$0] } ?? [])).map(
        JSON.Key.init)
      if let key = draft.members.keys.filter({ !known.contains($0) }).map(\.text).min() {
        try plan.noteUnknownKey(key, at: seat)
      }
    }
    for entry in codec.entries {
      let (member, place, key) = (layout[entry.field], seat[entry.field], JSON.Key(entry.written))
      if let child = draft.members[key] {
        if child.isTouched { try reconcile(member, entry, at: place, with: child) }
      } else if draft.removers[key] != nil {
        try plan.noteAbsence(of: member, entry, at: place)
      }
    }
  }

  private func reconcile(_ member: Member, _ entry: Codec.Entry, at place: Place, with draft: Draft)
    throws
  {
    if draft.isStillTheContainer(isMoveAllowed: false) {
      return try reconcile(draft, at: place.seat(of: member.object))
    }
    if draft.writer == nil, case .list(let list) = draft.source,
      case .array(let pieces) = draft.content
    {
      return try list.reconcile(
        ListDraft(pieces, of: list, isRearranged: draft.isRearranged), at: place, by: self)
    }
    try read([draft], key: entry.written, isArray: false, at: place.steps()) { [plan] object, key in
      try plan.read(member, entry, at: place, from: object, key: key)
    }
  }

  /// Has `reader` called later with the text of one draft, or with an array of several.
  func read(
    _ drafts: [Draft], key: String, isArray: Bool, at steps: @autoclosure () -> [Step],
    reader: @escaping (ObjectReader, NamedKey) throws -> Void
  ) throws {
    var text = [ascii("{")]
    text.append(quoting: key)
    text.append(ascii(":"))
    let codecs = plan.codecs
    let height =
      try isArray
      ? text.append(drafts, between: "[", "]") { try $1.write(to: &$0, codecs: codecs) }
      : drafts[0].write(to: &text, codecs: codecs)
    if height > PatchLimits.depth { throw VarContainerError(at: steps(), Refusal.tooDeep.reason) }
    // A user's recursive type decodes with no check of ours, at up to this much for each level.
    if stackLacksRoom(for: height * 2560) { throw VarContainerError(at: steps(), tooDeepForStack) }
    parts.append(text + [ascii("}")])
    readers.append(reader)
  }
}

extension Draft {
  /// Whether it is a container of the model whose id no operation has touched.
  func isStillTheContainer(isMoveAllowed: Bool) -> Bool {
    guard case .container = source, writer == nil || isMoveAllowed else { return false }
    guard let id = description?.codec.writtenID else { return true }
    return members[JSON.Key(id)]?.isTouched == false
  }
}
