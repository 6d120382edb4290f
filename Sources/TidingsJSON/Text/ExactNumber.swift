/// A JSON number in a form that is the same for all of its spellings, with no rounding.
struct ExactNumber: Equatable {
  private var isNegative = false
  /// With no zero at either end.
  private var digits: [UInt8] = []
  private var exponent = 0
  /// An exponent that is too long to compute with, or the name of what is no number.
  private var vastExponent = ""

  init(_ text: String) {
    let parts = Array(text.utf8).split { $0 | 0x20 == ascii("e") }
    let all = parts[0].filter(\.isDigit)
    if all.isEmpty { vastExponent = text }
    guard let last = all.lastIndex(where: { $0 != ascii("0") }) else { return }
    (isNegative, digits) = (text.hasPrefix("-"), Array(all[...last].drop { $0 == ascii("0") }))
    exponent = all.count - 1 - last - parts[0].drop { $0 != ascii(".") }.dropFirst().count
    guard parts.count > 1 else { return }
    let written = String(decoding: parts[1], as: UTF8.self)
    if let power = Int(written), power.magnitude < Int.max / 2 {
      exponent += power
    } else {
      vastExponent = written
    }
  }

  var isZero: Bool { digits.isEmpty }

  /// Its plain digits, if it is a whole number that some integer type could hold.
  var integerText: String? {
    guard vastExponent.isEmpty, 0...40 ~= exponent else { return nil }
    return (isNegative ? "-0" : "0") + String(decoding: digits, as: UTF8.self)
      + String(repeating: "0", count: exponent)
  }
}
