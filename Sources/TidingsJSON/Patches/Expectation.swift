/// What a patch's sender had, where the RFC has no way to say so (J7). It is the member `"expects"` of an operation,
/// which other tools ignore.
struct Expectation {
  /// The path leads to nothing.
  var isAbsent = false
  /// The length of the innermost array on the path.
  var count: Int?
  /// With a span, the digest is of that many elements from the path on, and else of the value there.
  var span: Int?
  var digest: JSON?

  var json: JSON? {
    guard isAbsent || count != nil || digest != nil else { return nil }
    let values = [isAbsent ? .bool(true) : nil, count.map(JSON.init), span.map(JSON.init), digest]
    return .object(
      zip(["absent", "count", "span", "digest"], values).compactMap { key, value in
        value.map { (key, $0) }
      })
  }
}

extension Expectation {
  init(_ json: JSON) {
    guard let members = try? json.members() else { return }
    isAbsent = members["absent"]?.isEqual(to: .bool(true)) == true
    (count, span, digest) = (members["count"]?.integer, members["span"]?.integer, members["digest"])
  }
}
