/// Brings a document up to the app's version, which is the number of its migrations.
struct Migrator {
  static var key: String { "$version" }

  let migrations: [(inout JSONValue) throws -> Void]

  /// What a document has before it has anything of the model.
  var blank: JSON { .object(migrations.isEmpty ? [] : [(Self.key, JSON(migrations.count))]) }

  /// The document as it is to be saved, and its version if that was an earlier one.
  func migrate(_ document: JSON, at path: FilePath) throws -> (json: JSON, formerVersion: Int?) {
    guard let members = try document.members(limit: DocumentLimits.keys) else {
      throw Refusal("Expected an object, but found \(document.noun).")
    }
    let given = members[Self.key] ?? JSON(0)
    guard let version = JSONValue(json: given).int, version >= 0 else {
      throw Refusal("\"\(Self.key)\" must be a count of migrations, but is \(given.excerpt).")
    }
    if version > migrations.count {
      throw FileError(
        .newer, at: path,
        "A newer version of the app saved it. It has version \(version), and this one reads up to \(migrations.count)."
      )
    }
    if version == migrations.count { return (document, nil) }
    var value = JSONValue(json: try Self.withoutVersion(document).parsed())
    for index in version..<migrations.count {
      do { try migrations[index](&value) } catch {
        throw FileError(
          .unreadable, at: path.description, "Migration \(index + 1) failed. \(error)",
          underlying: error)
      }
    }
    guard value.json.isObject else {
      throw Refusal("The migrations have left \(value.json.noun), and no object.")
    }
    // Only what could be saved again is taken.
    _ = try value.json.sorted(at: ModelPath())
    let rest = try Self.withoutVersion(value.json).members()!
    return (.object(try blank.members()! + rest), version)
  }

  /// The object as a model reads it.
  static func withoutVersion(_ document: JSON) throws -> JSON {
    .object(try document.members()!.filter { $0.key != key })
  }
}
