import Foundation

/// What one quick pass over a document's bytes rules out, so that the decoder is spared costly questions.
struct Outline {
  /// Whether no Var is wrapped. Trying both forms costs more than reading the value.
  private(set) var isPlain = false
  /// The most keys that an object has, by the number of arrays and objects around it. Listing an
  /// object's keys costs half as much as reading its values.
  private var widths: [Int] = []

  /// Rules out nothing.
  init() {}

  init(of data: Data, for decoder: JSONDecoder) {
    let format = decoder.userInfo[.varFormat] as? VarFormat
    isPlain = format == .plain
    guard data.isUTF8, let hasWrapperKey = measure(Array(data)), format == nil else { return }
    switch decoder.keyDecodingStrategy {
    case .useDefaultKeys, .convertFromSnakeCase: isPlain = !hasWrapperKey
    default: break
    }
  }

  func mayHave(moreKeysThan count: Int, at depth: Int) -> Bool {
    depth >= widths.count || widths[depth] > count
  }

  /// Returns whether a key may be "storedValue", or nil if the text is not the strict JSON that is
  /// understood here.
  private mutating func measure(_ bytes: [UInt8]) -> Bool? {
    var (index, counts, widths) = (0, [Int](), [Int]())
    var (string, isEscaped, hasWrapperKey) = (0..<0, false, false)
    while index < bytes.count {
      switch bytes[index] {
      case ascii("\""):
        let start = index + 1
        (index, isEscaped) = (start, false)
        while index < bytes.count && bytes[index] != ascii("\"") {
          if bytes[index] == ascii("\\") { (index, isEscaped) = (index + 1, true) }
          index += 1
        }
        string = start..<min(index, bytes.count)
      case ascii(":"):
        guard !counts.isEmpty, string.upperBound > 0 else { return nil }
        counts[counts.count - 1] += 1
        hasWrapperKey = hasWrapperKey || isEscaped || bytes[string].starts(with: Self.wrapperPrefix)
        string = 0..<0
      case ascii("["), ascii("{"):
        guard counts.count < 512 else { return nil }
        counts.append(0)
        string = 0..<0
        if widths.count < counts.count { widths.append(0) }
      case ascii("]"), ascii("}"):
        guard let count = counts.popLast() else { return nil }
        widths[counts.count] = max(widths[counts.count], count)
      case ascii("/"), ascii("'"):
        return nil
      default:
        break
      }
      index += 1
    }
    self.widths = widths
    return hasWrapperKey
  }

  private static let wrapperPrefix = Array("stored".utf8)
}

extension Data {
  /// A JSON text in any other encoding has a zero byte or a mark at its start.
  var isUTF8: Bool { !prefix(4).contains { $0 == 0 || $0 >= 0xFE } }
}
