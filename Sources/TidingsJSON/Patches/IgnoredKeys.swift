import Foundation

extension RestorePlan {
  /// Throws if `value` has a key that `type` would drop without a word (J6).
  ///
  /// A key that doesn't come back from decoding and encoding is a suspect. A type may leave out keys that
  /// it knows, so the suspects are ignored only if nonsense in their place makes no difference.
  func refuseIgnoredKeys(in value: JSON, of type: any Codable.Type, at steps: [Step]) throws {
    guard value.bytes.contains(ascii("{")), let returned = roundTrip(value.bytes, as: type)
    else { return }
    var (due, suspects) = ([(value, returned, steps)], [(value: JSON, steps: [Step])]())
    while let (given, back, steps) = due.popLast() {
      if let members = given.members, let others = back.members {
        for (key, member) in members where !member.isNull {
          if let other = others[key] {
            if member.height > 0 { due.append((member, other, steps + [.key(key.text)])) }
          } else {
            suspects.append((member, steps + [.key(key.text)]))
          }
        }
      } else if given.isArray && back.isArray {
        for (offset, (element, other)) in zip(given.children, back.children).enumerated()
        where element.height > 0 {
          due.append((element, other, steps + [.offset(offset)]))
        }
      }
    }
    suspects.sort { $0.value.range.lowerBound < $1.value.range.lowerBound }
    guard let first = suspects.first else { return }
    var (spoiled, rest) = ([UInt8](), value.bytes)
    for (suspect, _) in suspects {
      spoiled += rest[..<suspect.range.lowerBound] + #"[[{"":[]}]]"#.utf8
      rest = rest[suspect.range.upperBound...]
    }
    guard roundTrip((spoiled + rest)[...], as: type)?.isEqual(to: returned) == true else { return }
    throw VarContainerError(at: first.steps, "The model has no such key.")
  }

  private func roundTrip(_ text: ArraySlice<UInt8>, as type: any Codable.Type) -> JSON? {
    var returned: JSON?
    try? decode(Data(#"{"":"#.utf8) + text + [ascii("}")]) { [codecs] decoder in
      let object = try decoder.container(keyedBy: NamedKey.self)
      let value = try object.decode(type, forKey: object.allKeys[0])
      returned = try JSON(codecs.text(of: value, at: []))
    }
    return returned
  }
}
