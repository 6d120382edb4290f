extension JSONValue: ExpressibleByNilLiteral, ExpressibleByBooleanLiteral,
  ExpressibleByStringInterpolation, ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral,
  ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral
{
  /// Makes `null`.
  public init(nilLiteral: ()) { self = .null }

  /// Makes `true` or `false`.
  public init(booleanLiteral bool: Bool) { self.init(bool) }

  /// Makes a string.
  public init(stringLiteral string: String) { self.init(string) }

  /// Makes a whole number.
  public init(integerLiteral number: Int64) { self.init(number) }

  /// Makes a number.
  public init(floatLiteral number: Double) { self.init(number) }

  /// Makes an array.
  public init(arrayLiteral elements: JSONValue...) { self.init(elements) }

  /// Makes an object, whose keys are in the order given. Of two values for one key, the later counts.
  public init(dictionaryLiteral members: (String, JSONValue)...) {
    self.init(json: .object([]))
    for (key, value) in members { self[key] = value }
  }
}
