/// What a text or a list held when it came into a document. It is named by a digest of that, so two devices that
/// begin with the same have the same positions, and get it once.
struct Base {
  enum Content {
    /// The other side has it.
    case known
    /// Nil once a byte is deleted. The text's pieces have the rest.
    case text(String?, length: Int)
    /// Nil where a value has been overwritten.
    case values([JSON?])
    case elements([UInt64])

    var isWhole: Bool {
      switch self {
      case .known, .text(nil, _): false
      case .values(let values): values.allSatisfy { $0 != nil }
      default: true
      }
    }

    /// It must be whole.
    var digest: UInt64 {
      var digest = Digest()
      switch self {
      case .known: break
      case .text(let text, _): digest.add(text!)
      case .values(let values): for value in values { digest.add(value!) }
      case .elements(let names): for name in names { digest.add(name) }
      }
      return digest.value
    }
  }

  /// What has been done with it, in the order in which they beat each other.
  enum Use: UInt8 { case none, dismissed, edited }

  var digest: UInt64
  var content: Content
  var stamp = Stamp.none
  var wasSet = false
  var use = Use.none
  /// An edit that gave it that use.
  var mark = Dot.none

  var count: Int {
    switch content {
    case .known: 0
    case .text(_, let length): length
    case .values(let values): values.count
    case .elements(let names): names.count
    }
  }

  /// Whether it was the private start's, and has given way. It keeps its index, which dots refer to.
  var isWithdrawn: Bool { stamp == .none }
}
