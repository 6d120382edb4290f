import Foundation

/// Encodes a container's Vars.
struct Snapshot: Encodable {
  let layout: Layout

  func encode(to encoder: any Encoder) throws {
    var container = encoder.container(keyedBy: NamedKey.self)
    for (name, member) in layout.members {
      let key = NamedKey(stringValue: name)
      try VarContainerError.naming(layout.path + [name]) {
        switch member {
        case .variable(let variable):
          if !variable.holdsNil { try container.encode(variable, forKey: key) }
        case .container(let nested):
          try container.encode(Snapshot(layout: nested), forKey: key)
        }
      }
    }
  }
}

extension JSONEncoder {
  /// An encoder like this one that sorts keys. Other threads may be using this one.
  func sortingKeys() -> JSONEncoder {
    if outputFormatting.contains(.sortedKeys) { return self }
    let copy = JSONEncoder()
    copy.outputFormatting = outputFormatting.union(.sortedKeys)
    copy.dateEncodingStrategy = dateEncodingStrategy
    copy.dataEncodingStrategy = dataEncodingStrategy
    copy.nonConformingFloatEncodingStrategy = nonConformingFloatEncodingStrategy
    copy.keyEncodingStrategy = keyEncodingStrategy
    copy.userInfo = userInfo
    return copy
  }
}
