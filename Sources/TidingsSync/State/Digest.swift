import Foundation

/// A 64-bit hash that is the same on every device: FNV-1a, and a last mixing step. It names things by their content,
/// and is no defence against forgery.
struct Digest {
  private var hash = FNV()

  var value: UInt64 {
    let mixed = (hash.value ^ hash.value >> 32) &* 0x9E37_79B9_7F4A_7C15
    return mixed ^ mixed >> 29
  }

  mutating func add(_ number: UInt64) {
    withUnsafeBytes(of: number.littleEndian) { add(bytes: $0) }
  }

  mutating func add(bytes: some Sequence<UInt8>) { hash.add(bytes) }

  mutating func add(_ text: String) {
    add(bytes: text.utf8)
    add(bytes: CollectionOfOne(0xFF))
  }

  mutating func add(_ json: JSON) {
    switch json {
    case .string(let text):
      add(bytes: CollectionOfOne(0xFE))
      add(text)
    case .number(let text): add(text)
    default: add(bytes: json.text() + [0xFF])
    }
  }
}

extension JSON {
  /// The same for two ids or keys that Swift takes for one, as it does the two spellings of "é".
  var identity: UInt64 {
    var digest = Digest()
    if case .number = self {
      digest.add(self)
    } else if let string, string.utf8.allSatisfy({ $0 < 0x80 }) {
      digest.add(self)
    } else if let string {
      digest.add(.string(string.precomposedStringWithCanonicalMapping))
    } else {
      digest.add(String(decoding: text(), as: UTF8.self).precomposedStringWithCanonicalMapping)
    }
    return digest.value
  }
}

extension JSON? {
  /// Whether both are missing, or are saved as the same bytes.
  func isSpelt(like other: JSON?) -> Bool {
    guard let self, let other else { return self == nil && other == nil }
    return self.isSpelt(like: other)
  }
}
