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
    var members: [JSON.Member] = []
    members.reserveCapacity(4)
    members.append(("op", .string(name)))
    if let from { members.append(("from", .string(from.text))) }
    members.append(("path", .string(path.text)))
    if let value { members.append(("value", value)) }
    if let expected = expects.json { members.append(("expects", expected)) }
    return .object(members)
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
      document = try JSON(
        parsing: patch.withUnsafeBytes([UInt8].init), depthLimit: PatchLimits.depth)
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
    expects = members["expects"].map(Expectation.init) ?? expects
  }
}
