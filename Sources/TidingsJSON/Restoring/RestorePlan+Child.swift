extension RestorePlan {
  /// The child that is there stays, unless the document has none, or one with another id.
  func readChild(in slot: Slot, from json: JSON?) throws {
    let (source, present, path) = (slot.source, slot.containers.first, slot.path)
    guard let json, !json.isNull else {
      guard let present else { return }
      pool.release(present, at: path)
      return add(at: path) { source.setAny(anyNil) }
    }
    let (members, base) = (try members(of: json, at: path), slot.field.identifiedType)
    let id = members[Schema.idKey] == nil ? nil : try base?.readID(in: members, coder, at: path)
    if let present {
      let isMeant = id == nil || id == base?.id(of: present)
      if isMeant, try claimAndRead(present, in: slot.field, from: (json, members), at: path) {
        return
      }
      pool.release(present, at: path)
    }
    func fill(_ child: any VarContainer) throws {
      try read(child, in: slot.field, from: members, at: path)
      add(at: path) { source.setAny(child) }
    }
    let made = slot.field.makeChild(for: slot.container)
    guard let id, let type = type(of: made) as? any IdentifiedContainer.Type else {
      return try fill(made)
    }
    pool.wait(for: id, of: type) {
      try fill($0 ?? (type.id(of: made) == id ? made : type.make(id, at: path)))
    }
  }
}

extension Slot {
  /// Throws if a restore would make an object of another class.
  package func checkClass(ofChild child: AnyObject?) throws {
    guard let found = child.map({ type(of: $0) }), found != field.elementType,
      case let made = type(of: field.makeChild(for: container)), found != made
    else { return }
    throw path.error("This \(found) would be restored as a \(made), which the .child option makes.")
  }
}
