import Foundation

/// What a patch may ask for. Each limit is far above what editing a model gives rise to.
enum PatchLimits {
  static var size: Int { 64 << 20 }
  /// How many arrays and objects may lie inside each other, in the patch and in what it makes.
  static var depth: Int { 400 }
  /// How much all `copy` operations may add, since each can double the document.
  static var growth: Int { 16 << 20 }
}

/// Why an operation can't be done. Whoever catches it knows the operation.
struct Refusal: Error {
  let reason: String

  init(_ reason: String) { self.reason = reason }

  static var tooDeep: Refusal { Refusal("It is nested over \(PatchLimits.depth) deep.") }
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

  let kind: Kind
  let path: Pointer

  static func all(in patch: Data) throws -> [PatchOperation] {
    if patch.count > PatchLimits.size {
      throw VarContainerError(
        at: [], "The patch is over \(PatchLimits.size >> 20) MiB. Restore from the whole document.")
    }
    let document: JSON
    do {
      document = try JSON(Array(patch), depthLimit: PatchLimits.depth)
    } catch {
      let reason = "The patch is not valid JSON. " + error.reason
      guard let index = error.element else { throw VarContainerError(at: [], reason) }
      throw VarContainerError(operation: index, path: "", reason)
    }
    guard document.isArray else {
      throw VarContainerError(at: [], "A patch must be an array of operations.")
    }
    return try document.children.enumerated().map { index, element in
      let members = element.members
      do {
        guard let members else { throw Refusal("An operation must be an object.") }
        return try PatchOperation(members)
      } catch let refusal as Refusal {
        let path = members?[JSON.Key("path")]?.string ?? ""
        throw VarContainerError(operation: index, path: path.shortened(to: 1000), refusal.reason)
      }
    }
  }

  /// Members that the operation has no use for are ignored, as the RFC asks.
  private init(_ members: [JSON.Key: JSON]) throws {
    func member(_ name: String) throws -> JSON {
      guard let value = members[JSON.Key(name)] else { throw Refusal("It has no \"\(name)\".") }
      return value
    }
    func string(_ name: String) throws -> String {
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
      case "move": .move(from: try Pointer(string("from")))
      case "copy": .copy(from: try Pointer(string("from")))
      case "test": .test(try member("value"))
      case let other: throw Refusal("There is no operation \"\(other.shortened)\".")
      }
    path = try Pointer(string("path"))
  }
}

/// An RFC 6901 JSON Pointer.
struct Pointer {
  let text: String
  let tokens: [JSON.Key]

  init(_ text: String) throws {
    let parts = text.utf8.split(
      separator: ascii("/"), maxSplits: PatchLimits.depth + 1, omittingEmptySubsequences: false)
    guard parts[0].isEmpty else {
      throw Refusal("The pointer \"\(text.shortened)\" must be empty or begin with a slash.")
    }
    guard parts.count <= PatchLimits.depth + 1 else { throw Refusal.tooDeep }
    self.text = text
    tokens = try parts.dropFirst().map { part in
      var (token, rest) = ([UInt8](), part)
      while var byte = rest.popFirst() {
        if byte == ascii("~") {
          switch rest.popFirst() {
          case ascii("0"): break
          case ascii("1"): byte = ascii("/")
          default: throw Refusal("In a pointer, ~ must be followed by 0 or 1.")
          }
        }
        token.append(byte)
      }
      return JSON.Key(String(decoding: token, as: UTF8.self))
    }
  }

  /// The part of a pointer that leads into an object by `key`.
  static func step(for key: String) -> String {
    key.unicodeScalars.reduce(into: "/") { $0 += $1 == "~" ? "~0" : $1 == "/" ? "~1" : String($1) }
  }
}

extension JSON.Key {
  /// The offset that the token stands for in an array of `count` elements.
  func offset(among count: Int, allowingEnd: Bool) throws -> Int {
    let digits = text.utf8
    guard text == "-" || !digits.isEmpty && digits.allSatisfy(\.isDigit) else {
      throw Refusal("\"\(text.shortened)\" is no offset, but this is an array.")
    }
    if digits.count > 1 && digits.first == ascii("0") {
      throw Refusal("The offset \(text.shortened) has a leading zero.")
    }
    guard let offset = text == "-" ? count : Int(text),
      offset < count || offset == count && allowingEnd
    else { throw Refusal("There is no offset \(text.shortened) in an array of \(count).") }
    return offset
  }
}
