/// Gives one job, or one index, the schemas of the containers that it meets.
package final class SchemaFinder {
  /// The schemas of the whole process, by class.
  ///
  /// Invariant for Sendable: this object's lock guards `schemas`.
  private final class Library: @unchecked Sendable {
    var schemas: [ObjectIdentifier: [Schema]] = [:]
  }

  package typealias Visit = (any VarContainer, Schema, ModelPath, _ holder: Field?) throws -> Void

  private static let library = Library()
  /// The last schema of each class, which takes no lock.
  private var recent: [Schema] = []
  /// Whether the model is being saved or followed, so that what is skipped goes missing.
  private let mindsSkipping: Bool
  /// Whether it is an error if the JSON could change with no edit: by a member's replacement, or a Var inside a value (M4).
  package var refusesUnheardParts = false

  package init(mindsSkipping: Bool) { self.mindsSkipping = mindsSkipping }

  /// The schema of the container at `path`, and the path from inside it.
  package func enter(_ container: any VarContainer, at path: ModelPath) throws -> (
    schema: Schema, path: ModelPath
  ) {
    let (path, options) = (try path.entering(container), container.varOptions)
    let index = recent.firstIndex { $0.type == type(of: container) }
    var schema = index.map { recent[$0] }
    if schema?.fits(container, options: options) != true {
      schema = try find(container, options: options, at: path)
      if let index { recent[index] = schema! } else { recent.append(schema!) }
    }
    if refusesUnheardParts, let name = schema!.replaceableMember {
      throw path[name].error(
        "This member is declared with var, and nobody would hear of its replacement. Declare it with let, and set "
          + "what is in it. To replace a container, keep it in a Var that is a .child.")
    }
    try schema!.searchPlainProperties(of: container, at: path)
    return (schema!, path)
  }

  private func find(_ container: any VarContainer, options: [VarOption], at path: ModelPath) throws
    -> Schema
  {
    let (library, key) = (Self.library, ObjectIdentifier(type(of: container)))
    let known = withLock(library) { library.schemas[key] } ?? []
    let found = known.last { $0.fits(container, options: options) }
    let schema = try found ?? Schema(of: container, options: options, at: path)
    // A class whose instances all differ must not fill the library.
    if found == nil { withLock(library) { library.schemas[key] = known.suffix(15) + [schema] } }
    if mindsSkipping { try checkSkippedProperties(of: container, schema, at: path) }
    return schema
  }

  /// `@Observable` gives no way to set a property or to hear its old value, so it can't be a member.
  /// A class that has members too may mean that, and is only reported.
  private func checkSkippedProperties(of container: AnyObject, _ schema: Schema, at path: ModelPath)
    throws
  {
    guard let first = schema.skippedProperties.first else { return }
    let names = schema.skippedProperties.joined(separator: ", ")
    let error = path[first].error(
      "The @Observable properties of \(type(of: container)) (\(names)) can't be saved. Use @Tracked or "
        + "a Var, or leave each out with .transient(named:).")
    if schema.fields.isEmpty { throw error }
    #if DEBUG
      Diagnostics.report(.unsavable, error.description)
    #endif
  }

  /// Visits `container` and each one inside it, those nearer the top first, with the field that holds it.
  /// Throws if any of them can't be part of a model.
  package func walk(_ container: any VarContainer, at path: ModelPath, visit: Visit? = nil) throws {
    var level = [(container, path, Field?.none)]
    while !level.isEmpty {
      for (container, path, holder) in exchange(&level, with: []) {
        let (schema, path) = try enter(container, at: path)
        try visit?(container, schema, path, holder)
        for field in schema.fields where field.holdsContainers {
          let path = path[field.key]
          for (offset, inner) in field.containers(in: container).enumerated() {
            level.append((inner, field.role == .elements ? path[offset] : path, field))
          }
        }
      }
    }
  }
}
