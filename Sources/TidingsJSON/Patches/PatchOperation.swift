import Foundation

/// What a patch may ask for. Each limit is far above what editing a model gives rise to.
enum PatchLimits {
  static var size: Int { 64 << 20 }
  /// How many arrays and objects may lie inside each other, in the patch and in what it makes.
  static var depth: Int { 400 }
  /// How much all operations may copy or read beyond their own size, since each `copy` can double the document.
  static var growth: Int { 16 << 20 }

  static var tooDeep: Refusal { Refusal("It is nested over \(depth) deep.") }
}

/// One operation of an RFC 6902 patch.
struct PatchOperation {
  enum Kind {
    case add(JSON)
    case remove
    case replace(JSON)
    case move(from: Pointer)
    case copy(from: Pointer)
    case test(JSON)
  }

  /// What the sender had, where the RFC has no way to say so (J7). Other tools ignore this member.
  struct Expectation {
    /// The path leads to nothing.
    var isAbsent = false
    /// The length of the innermost array on the path.
    var count: Int?
    /// The digest of the value at the path or, with a span, of that many elements from there on.
    var digest: JSON?
    var span: Int?
  }

  var kind: Kind
  var path: Pointer
  var expects = Expectation()

  var json: JSON {
    let (name, from, value): (String, Pointer?, JSON?) =
      switch kind {
      case .add(let value): ("add", nil, value)
      case .remove: ("remove", nil, nil)
      case .replace(let value): ("replace", nil, value)
      case .move(let from): ("move", from, nil)
      case .copy(let from): ("copy", from, nil)
      case .test(let value): ("test", nil, value)
      }
    func object(_ members: KeyValuePairs<String, JSON?>) -> JSON? {
      let present = members.compactMap { key, value in value.map { (key, $0) } }
      return present.isEmpty ? nil : .object(present)
    }
    let expected = object([
      "absent": expects.isAbsent ? .bool(true) : nil, "count": expects.count.map(JSON.init),
      "span": expects.span.map(JSON.init), "digest": expects.digest,
    ])
    return object([
      "op": .string(name), "from": from.map { .string($0.text) }, "path": .string(path.text),
      "value": value,
      "expects": expected,
    ])!
  }
}

extension PatchOperation {
  static func all(in patch: Data) throws -> [PatchOperation] {
    if patch.count > PatchLimits.size {
      throw ModelPath().error(
        "The patch is over \(PatchLimits.size >> 20) MiB. Restore from the whole document.")
    }
    let document: JSON
    do {
      document = try JSON(parsing: Array(patch), depthLimit: PatchLimits.depth)
    } catch {
      let reason = "The patch is not valid JSON. " + error.reason
      throw error.element.map { VarContainerError(operation: $0, path: "", reason) }
        ?? ModelPath().error(reason)
    }
    guard document.isArray else {
      throw ModelPath().error("A patch must be an array of operations.")
    }
    return try document.children.enumerated().map { index, element in
      do throws(Refusal) {
        guard let members = try element.members() else {
          throw Refusal("An operation must be an object.")
        }
        return try PatchOperation(members)
      } catch {
        let path = element[.key("path")]?.string ?? ""
        throw VarContainerError(operation: index, path: path.shortened(to: 1000), error.reason)
      }
    }
  }

  /// Members that the operation has no use for are ignored, as the RFC asks.
  private init(_ members: [JSON.Member]) throws(Refusal) {
    func member(_ name: String) throws(Refusal) -> JSON {
      guard let value = members[name] else { throw Refusal("It has no \"\(name)\".") }
      return value
    }
    func string(_ name: String) throws(Refusal) -> String {
      guard let text = try member(name).string else {
        throw Refusal("\"\(name)\" must be a string.")
      }
      return text
    }
    kind =
      switch try string("op") {
      case "add": .add(try member("value"))
      case "remove": .remove
      case "replace": .replace(try member("value"))
      case "move": .move(from: try Pointer(parsing: string("from")))
      case "copy": .copy(from: try Pointer(parsing: string("from")))
      case "test": .test(try member("value"))
      case let other: throw Refusal("There is no operation \"\(other.shortened)\".")
      }
    path = try Pointer(parsing: string("path"))
    guard let expected = try? members["expects"]?.members() else { return }
    expects = Expectation(
      isAbsent: expected["absent"]?.isEqual(to: .bool(true)) == true,
      count: expected["count"]?.integer,
      digest: expected["digest"], span: expected["span"]?.integer)
  }
}

/// An RFC 6901 JSON Pointer.
struct Pointer: Hashable {
  var tokens: [String] = []

  var text: String {
    var bytes: [UInt8] = []
    for token in tokens {
      bytes.append(ascii("/"))
      for byte in token.utf8 {
        if byte == ascii("~") || byte == ascii("/") {
          bytes += [ascii("~"), byte == ascii("~") ? ascii("0") : ascii("1")]
        } else {
          bytes.append(byte)
        }
      }
    }
    return String(decoding: bytes, as: UTF8.self)
  }

  subscript(token: String) -> Pointer { Pointer(tokens: tokens + [token]) }
  subscript(offset: Int) -> Pointer { self[String(offset)] }
}

extension Pointer {
  fileprivate init(parsing text: String) throws(Refusal) {
    var (rest, token) = (Array(text.utf8)[...], [UInt8]())
    guard let first = rest.popFirst() else { return }
    guard first == ascii("/") else {
      throw Refusal("The pointer \"\(text.shortened)\" must be empty or begin with a slash.")
    }
    while tokens.count < PatchLimits.depth {
      switch rest.popFirst() {
      case nil:
        tokens.append(String(decoding: token, as: UTF8.self))
        return
      case ascii("/"):
        tokens.append(String(decoding: token, as: UTF8.self))
        token.removeAll(keepingCapacity: true)
      case ascii("~"):
        guard let digit = rest.popFirst(), digit == ascii("0") || digit == ascii("1") else {
          throw Refusal("In a pointer, ~ must be followed by 0 or 1.")
        }
        token.append(digit == ascii("0") ? ascii("~") : ascii("/"))
      case let byte?: token.append(byte)
      }
    }
    throw PatchLimits.tooDeep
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
