extension JSON {
  /// Sets and dictionaries encode themselves in an order that differs from run to run (M5). This puts numbers in the
  /// order of their values, and the rest in that of their bytes.
  func inFixedOrder(ifOf type: Any.Type) -> JSON {
    guard case .array(let elements) = self, elements.count > 1,
      let width = (type as? any Unordered.Type)?.width
    else { return self }
    let starts = Array(stride(from: 0, to: elements.count, by: width))
    let texts = starts.map { elements[$0].string.map { Array($0.utf8) } ?? elements[$0].text() }
    let ranks = starts.map {
      if case .number(let text) = elements[$0] { Double(text)! } else { Double.infinity }
    }
    let order = starts.indices.sorted {
      if ranks[$0] != ranks[$1] { return ranks[$0] < ranks[$1] }
      guard texts[$0] == texts[$1] else { return texts[$0].lexicographicallyPrecedes(texts[$1]) }
      return elements[starts[$0]].string != nil && elements[starts[$1]].string == nil
    }
    return .array(order.flatMap { elements[starts[$0]..<starts[$0] + width] })
  }

  /// A value that a user has made, as it is saved at `path`: with its keys in order. Throws if no document can hold it.
  func sorted(at path: ModelPath) throws -> JSON {
    switch self {
    case .number where !isFinite: throw path.error("JSON can't hold \(excerpt).")
    case .array(let elements):
      try DocumentLimits.checkDepth(at: path)
      return .array(try elements.enumerated().map { try $1.sorted(at: path[$0]) })
    case .object(var members):
      try DocumentLimits.checkDepth(at: path)
      members.sortByKey()
      return .object(try members.map { ($0, try $1.sorted(at: path[$0])) })
    default: return self
    }
  }
}

/// A collection that may encode as an array, in which each entry takes this many elements.
private protocol Unordered {
  static var width: Int { get }
}

extension Set: Unordered {
  fileprivate static var width: Int { 1 }
}

extension Dictionary: Unordered {
  fileprivate static var width: Int { 2 }
}
