#if DEBUG
  /// A message that has its own words for a trace.
  package protocol Worded {
    var wording: String { get }
  }

  /// Puts values and names into one short line each.
  package enum Wording {
    private static var length: Int { 80 }

    /// Runs the value's `description`, which is user code.
    package static func of(_ value: Any) -> String {
      if let value = value as? any Worded { return value.wording }
      return cut(draft(value))
    }

    private static func draft(_ value: Any) -> String {
      if value is Void { return "sent" }
      if let optional = value as? any AnyOptional, type(of: value) is any AnyOptional.Type {
        return optional.content.map(draft) ?? "nil"
      }
      if let text = value as? any StringProtocol {
        return "\"" + text.map { $0 == "\"" ? "\\\"" : "\($0)" }.joined() + "\""
      }
      if let array = value as? any AnyArray { return array.wording }
      return value is any CustomStringConvertible || !(type(of: value) is AnyClass)
        ? String(describing: value) : name(of: type(of: value))
    }

    /// The first few of `items`, and how many more there are.
    package static func list<Items: Collection>(
      _ items: Items, showing limit: Int = 3, _ word: (Items.Element) -> String
    ) -> String {
      let rest = items.count > limit ? ["and \(items.count - limit) more"] : []
      return (items.prefix(limit).map(word) + rest).joined(separator: ", ")
    }

    /// `text` on one line, and no longer than a reader would want.
    package static func cut(_ text: String) -> String {
      // Scalars, since one character may have any number of them.
      let scalars = text.unicodeScalars
      var line = ""
      for scalar in scalars.prefix(length) {
        let category = scalar.properties.generalCategory
        let isInvisible = [.control, .lineSeparator, .paragraphSeparator].contains(category)
        line += isInvisible ? scalar.escaped(asASCII: true) : String(scalar)
      }
      let rest = scalars.dropFirst(length).count
      return rest > 0 ? line + "… (\(rest) more characters)" : line
    }

    static func name(of type: Any.Type) -> String {
      let name = "\(type)"
      return name.hasPrefix("Variable<") ? "Var" + name.dropFirst("Variable".count) : name
    }

    /// A named observer goes by its name, and a source as it does anywhere. It is nil for `source` itself.
    static func label(of author: AnyAuthor, unlessItIs source: Label) -> Label? {
      let asSource = (author as? any MessageSource)?.erasedLabel
      if asSource === source { return nil }
      if let label = (author as? any Observer)?.receiver.debugLabel, label.name != nil {
        return label
      }
      return asSource ?? Label(type(of: author))
    }

    /// Whether a message holds no object, so that keeping it for later words changes no lifetime.
    static func canKeep<Message>(_ type: Message.Type) -> Bool {
      _isPOD(type) || type == Words.self || type == String.self || type == Update<String>.self
        || type == Update<String?>.self
    }
  }

  /// Stands in for a message where there is none. Its closure holds nothing but text and plain values.
  struct Words: Worded {
    private let make: () -> String

    init(_ make: @autoclosure @escaping () -> String) { self.make = make }

    var wording: String { make() }
  }

  private protocol AnyOptional {
    var content: Any? { get }
  }

  extension Optional: AnyOptional {
    fileprivate var content: Any? { map { $0 } }
  }

  private protocol AnyArray {
    var wording: String { get }
  }

  extension Array: AnyArray {
    fileprivate var wording: String { "[\(Wording.list(self, showing: 5) { Wording.of($0) })]" }
  }

  extension MessageSource {
    var erasedLabel: Label { messenger.debugLabel }
  }
#endif
