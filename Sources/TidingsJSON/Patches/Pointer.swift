/// An RFC 6901 JSON Pointer.
struct Pointer: Equatable {
  var tokens: [String] = []

  var text: String {
    var bytes: [UInt8] = []
    bytes.reserveCapacity(64)
    for var token in tokens {
      bytes.append(ascii("/"))
      token.withUTF8 { token in
        guard token.contains(ascii("~")) || token.contains(ascii("/")) else {
          return bytes += token
        }
        bytes += token.flatMap {
          $0 == ascii("~") ? Array("~0".utf8) : $0 == ascii("/") ? Array("~1".utf8) : [$0]
        }
      }
    }
    return String(decoding: bytes, as: UTF8.self)
  }

  subscript(token: String) -> Pointer { Pointer(tokens: tokens + [token]) }
  subscript(offset: Int) -> Pointer { self[String(offset)] }
}

extension Pointer {
  init(parsing text: String) throws(Refusal) {
    guard text.isEmpty || text.utf8.first == ascii("/") else {
      throw Refusal("The pointer \"\(text.shortened)\" must be empty or begin with a slash.")
    }
    var text = text
    tokens.reserveCapacity(4)
    text.withUTF8 { bytes in
      var start = 1
      while start <= bytes.count && tokens.count <= PatchLimits.depth {
        let end = bytes[start...].firstIndex(of: ascii("/")) ?? bytes.count
        tokens.append(
          String(decoding: UnsafeBufferPointer(rebasing: bytes[start..<end]), as: UTF8.self))
        start = end + 1
      }
    }
    if tokens.count > PatchLimits.depth { throw PatchLimits.tooDeep }
    for index in text.utf8.contains(ascii("~")) ? tokens.indices : 0..<0 {
      var (rest, token) = (tokens[index].unicodeScalars[...], "")
      while let scalar = rest.popFirst() {
        let code = scalar == "~" ? rest.popFirst() : "0"
        guard code == "0" || code == "1" else {
          throw Refusal("In a pointer, ~ must be followed by 0 or 1.")
        }
        token.unicodeScalars.append(code == "1" ? "/" : scalar)
      }
      tokens[index] = token
    }
  }

  /// The offset that `token` stands for in an array of `count` elements.
  static func offset(_ token: String, among count: Int, allowingEnd: Bool = false) throws(Refusal)
    -> Int
  {
    guard token == "-" || !token.isEmpty && token.utf8.allSatisfy(\.isDigit) else {
      throw Refusal("\"\(token.shortened)\" is no offset, but this is an array.")
    }
    if token.utf8.count > 1 && token.utf8.first == ascii("0") {
      throw Refusal("The offset \(token.shortened) has a leading zero.")
    }
    guard let offset = token == "-" ? count : Int(token),
      offset < count || offset == count && allowingEnd
    else { throw Refusal("There is no offset \(token.shortened) in an array of \(count).") }
    return offset
  }
}
