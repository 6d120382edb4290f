import Foundation

/// The names of a document's files, such as `1c9a04e2-019b6e1f3a20-7f3e55d10b6c48a9.tidings`: the document's four bytes,
/// the time in milliseconds, and chance. They have nothing that a user has chosen, and no capitals.
struct FolderNames: Sendable {
  private static var ending: String { ".tidings" }
  private let prefix: String

  init(in envelope: Envelope) { prefix = Self.hex(envelope.document, digits: 8) + "-" }

  private static func hex(_ number: UInt64, digits: Int) -> String {
    String((String(repeating: "0", count: digits) + String(number, radix: 16)).suffix(digits))
  }

  func make() -> String {
    let time = UInt64(max(0, Date().timeIntervalSince1970 * 1000))
    return prefix + Self.hex(time, digits: 12) + "-" + Self.hex(.random(in: 0 ... .max), digits: 16)
      + Self.ending
  }

  /// Whether it is such a name, or that of a sync service's conflict copy of one. Its unfinished files end otherwise.
  func includes(_ name: String) -> Bool {
    guard name.utf8.starts(with: prefix.utf8),
      case let rest = name.utf8.dropFirst(prefix.utf8.count),
      rest.count >= 29, rest.prefix(29).allSatisfy("0123456789abcdef-".utf8.contains)
    else { return false }
    return name.hasSuffix(Self.ending)
      || name.contains(Self.ending) && name.contains("conflict") && !name.hasSuffix(".tmp")
  }

  /// The name of the file that `name` is iCloud's stub of.
  func original(ofStub name: String) -> String? {
    guard name.hasPrefix("."), name.hasSuffix(".icloud") else { return nil }
    let original = String(name.dropFirst().dropLast(".icloud".count))
    return includes(original) ? original : nil
  }
}
