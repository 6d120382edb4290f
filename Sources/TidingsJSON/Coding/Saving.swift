import Foundation

/// Writes containers with the user's encoder.
extension Codecs {
  func save(_ container: any VarContainer, at seat: Seat) throws -> Data {
    try encode(at: seat.steps) { encoder in
      var object = encoder.container(keyedBy: NamedKey.self)
      try self.write(container, at: seat, to: &object)
    }
  }

  /// The text of one value, which is at `steps` in the model.
  func text(of value: some Encodable, at steps: @autoclosure () -> [Step]) throws -> [UInt8] {
    do {
      // The oldest systems write no bare number or string.
      return Array(try encoder!.encode([value]).dropFirst().dropLast())
    } catch {
      throw VarContainerError(error, at: steps(), under: [])
    }
  }

  private func encode(
    at steps: @autoclosure () -> [Step], _ body: @escaping (any Encoder) throws -> Void
  )
    throws -> Data
  {
    struct Root: Encodable {
      let body: (any Encoder) throws -> Void

      func encode(to encoder: any Encoder) throws { try body(encoder) }
    }
    do {
      return try encoder!.encode(Root(body: body))
    } catch {
      throw VarContainerError(error, at: steps(), skipping: 0)
    }
  }

  private func write(_ container: any VarContainer, at seat: Seat, to object: inout ObjectWriter)
    throws
  {
    if try writeMembers(of: container, at: seat, to: &object).isIdentified {
      do {
        try object.encode((container as! any IdentifiedContainer).erasedID, forKey: Codec.idKey)
      } catch {
        throw VarContainerError(error, at: seat.idSteps, under: object.codingPath)
      }
    }
  }

  @discardableResult
  func writeMembers(of container: any VarContainer, at seat: Seat, to object: inout ObjectWriter)
    throws -> Shape
  {
    let (layout, codec) = try describe(container, at: seat)
    for entry in codec.entries {
      do {
        try write(layout[entry.field], entry, at: seat[entry.field], to: &object)
      } catch {
        throw VarContainerError(error, at: seat[entry.field].steps(), under: object.codingPath)
      }
    }
    return layout.shape
  }

  private func write(
    _ member: Member, _ entry: Codec.Entry, at place: Place, to object: inout ObjectWriter
  ) throws {
    switch entry.coder {
    case .variable(let coder):
      if coder.holdsNil(member.object) { return }
      if wrapsVars { return try object.encode(coder.encodable(member.object), forKey: entry.key) }
      try coder.write(member.object, to: &object, key: entry.key)
    case .values(let coder):
      try coder.write(member.object, to: &object, key: entry.key)
    case .containers(let coder):
      var array = object.nestedUnkeyedContainer(forKey: entry.key)
      try coder.write(member.object, to: &array, at: place, codecs: self)
    case .container:
      let (nested, seat) = try place.children(in: member)[0]
      var inner = object.nestedContainer(keyedBy: NamedKey.self, forKey: entry.key)
      try write(nested, at: seat, to: &inner)
    }
  }
}

// Other threads may be using the user's encoder, so it is never changed.
extension JSONEncoder {
  func sortingKeys() -> JSONEncoder {
    outputFormatting.contains(.sortedKeys) ? self : copy(formatting: outputFormatting)
  }

  func compact() -> JSONEncoder { copy(formatting: outputFormatting.subtracting(.prettyPrinted)) }

  private func copy(formatting: OutputFormatting) -> JSONEncoder {
    let copy = JSONEncoder()
    copy.outputFormatting = formatting.union(.sortedKeys)
    copy.dateEncodingStrategy = dateEncodingStrategy
    copy.dataEncodingStrategy = dataEncodingStrategy
    copy.nonConformingFloatEncodingStrategy = nonConformingFloatEncodingStrategy
    copy.keyEncodingStrategy = keyEncodingStrategy
    copy.userInfo = userInfo
    return copy
  }
}
