import Foundation

/// A document that has been decoded in full, and is ready to be stored (J3).
final class RestorePlan {
  private let layout: Layout
  private var assignments: [() -> Void] = []
  private(set) var report = RestoreReport()

  init(layout: Layout) { self.layout = layout }

  /// Hands the plan to `Root` without changing the caller's decoder. Decoding is synchronous, so
  /// the plan stays in the caller's domain.
  @TaskLocal private static var current: Confined<RestorePlan>?

  private struct Root: Decodable {
    init(from decoder: any Decoder) throws {
      guard let plan = RestorePlan.current?.value else { return }
      try plan.read(plan.layout) { try decoder.container(keyedBy: NamedKey.self) }
    }
  }

  func read(_ data: Data, with decoder: JSONDecoder) throws {
    if data.isEmpty { throw VarContainerError(at: [], "The document is empty.") }
    // Foundation takes this mark of UTF-32 for that of UTF-16, and does fine without it.
    let data = data.starts(with: [0xFF, 0xFE, 0, 0]) ? Data(data.dropFirst(4)) : data
    do {
      try Self.$current.withValue(Confined(self)) { _ = try decoder.decode(Root.self, from: data) }
    } catch {
      // Errors of the model's own making have been explained by now, so this is one of syntax.
      throw error as? VarContainerError ?? VarContainerError(syntaxError: error, in: data)
    }
    report.missingKeys.sort()
    report.unknownKeys.sort()
  }

  func apply() {
    for assign in assignments { assign() }
  }

  private func read(_ layout: Layout, from open: () throws -> KeyedDecodingContainer<NamedKey>)
    throws
  {
    let container = try VarContainerError.naming(layout.path, open)
    try noteUnknownKeys(container.allKeys.map(\.stringValue), in: layout)
    for (name, member) in layout.members {
      let key = NamedKey(stringValue: name)
      let path = layout.path + [name]
      switch (member, container.contains(key)) {
      case (.variable(let variable), true):
        assignments.append(
          try VarContainerError.naming(path) { try variable.assignment(from: container, key: key) })
      case (.container(let nested), true):
        try read(nested) { try container.nestedContainer(keyedBy: NamedKey.self, forKey: key) }
      case (_, false):
        if case .variable(let variable) = member, let assignNil = variable.assignmentOfNil {
          assignments.append(assignNil)
        } else {
          report.missingKeys.append(path.joined(separator: "."))
        }
      }
    }
  }

  private func noteUnknownKeys(_ keys: [String], in layout: Layout) throws {
    let known = Set(layout.members.map(\.name))
    let unknown = keys.filter { !known.contains($0) }
    if !keys.isEmpty && unknown.count == keys.count {
      throw VarContainerError(
        at: layout.path,
        "None of the object's keys (\(Self.list(keys))) is one of the model's "
          + "(\(Self.list(known))). It is probably another kind of document.")
    }
    report.unknownKeys += unknown.map { (layout.path + [$0]).joined(separator: ".") }
  }

  private static func list(_ keys: some Collection<String>) -> String {
    let shown = keys.sorted().prefix(5).map { String($0.prefix(40)) }
    return (shown + (keys.count > shown.count ? ["..."] : [])).joined(separator: ", ")
  }
}
