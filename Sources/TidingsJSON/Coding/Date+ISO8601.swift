import Foundation

extension Date {
  /// Reads `2001-01-31`, perhaps with a `T` or a space and a time, a fraction and an offset. No offset means UTC
  /// (J9). Each of Foundation's formatters takes only one of these forms.
  init?(iso8601 text: String) {
    var rest = text.utf8[...]
    func skip(_ choices: String) -> Bool {
      rest.first.map(choices.utf8.contains) == true && rest.popFirst() != nil
    }
    func number(_ length: Int, in range: ClosedRange<Int>) -> Int? {
      let digits = rest.prefix(length)
      guard digits.count == length, digits.allSatisfy(\.isDigit) else { return nil }
      rest.removeFirst(length)
      return Int(String(decoding: digits, as: UTF8.self)).flatMap { range ~= $0 ? $0 : nil }
    }
    guard let year = number(4, in: 0...9999), skip("-"), let month = number(2, in: 1...12),
      skip("-")
    else { return nil }
    // In a year that begins in March, the leap day comes last.
    func days(before month: Int) -> Int {
      let (year, month) = month < 3 ? (year + 399, month + 9) : (year + 400, month - 3)
      return year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
    }
    guard let day = number(2, in: 1...days(before: month + 1) - days(before: month)) else {
      return nil
    }
    var (seconds, fraction) = ((days(before: month) + day - 1 - 876_888) * 86400, 0.0)
    if skip("Tt ") {
      guard let hour = number(2, in: 0...23), skip(":"), let minute = number(2, in: 0...59),
        let second = skip(":") ? number(2, in: 0...60) : 0
      else { return nil }
      seconds += hour * 3600 + minute * 60 + second
      if skip(".,") {
        let digits = rest.prefix(while: \.isDigit)
        guard !digits.isEmpty else { return nil }
        (fraction, rest) = (
          Double("0." + String(decoding: digits, as: UTF8.self))!, rest[digits.endIndex...]
        )
      }
      if rest.count > 1 { _ = skip(" ") }
      if case let sign = rest.first == ascii("-") ? -1 : 1, skip("+-") {
        guard let hours = number(2, in: 0...23),
          let minutes = skip(":") || !rest.isEmpty ? number(2, in: 0...59) : 0
        else { return nil }
        seconds -= sign * (hours * 3600 + minutes * 60)
      } else {
        _ = skip("Zz")
      }
    }
    guard rest.isEmpty else { return nil }
    self.init(timeIntervalSinceReferenceDate: Double(seconds) + fraction)
  }
}
