import Foundation

/// Where a restored document and the model did not match. Keys are sorted, dotted paths, with
/// offsets in brackets.
public struct RestoreReport: Equatable, Sendable {
  /// Properties that the document lacks, and that kept their values. Optionals are not listed,
  /// because leaving the key out is how nil is written.
  public internal(set) var missingKeys: [String] = []

  /// Keys of the document that the model has no property for, also inside a Var's value.
  public internal(set) var unknownKeys: [String] = []
}

extension VarContainer {
  /// The Vars' values as a JSON object with sorted keys.
  ///
  /// - Parameter encoder: Supplies formatting, strategies and `userInfo`. It is not changed.
  /// - Returns: UTF-8 JSON.
  /// - Throws: A `VarContainerError` that names the property that can't be saved.
  public func jsonData(encoder: JSONEncoder = JSONEncoder()) throws -> Data {
    let json = try Coder(encoder: encoder, mindsSkipping: true).save(self, in: nil, at: ModelPath())
    let text = json.text(in: TextStyle(encoder.outputFormatting))
    try DocumentLimits.check(size: text.count)
    return Data(text)
  }

  /// Sets the live Vars to a document's values, in one batch. Observers stay attached, and the
  /// containers in lists are kept by their ids.
  ///
  /// - Parameters:
  ///   - data: A JSON object in UTF-8, UTF-16 or UTF-32.
  ///   - author: The author of the updates.
  ///   - decoder: Supplies strategies and `userInfo`.
  ///   - isolation: The caller's actor, whose trackers send as the batch ends.
  /// - Returns: The keys that were missing or unknown.
  /// - Throws: A `VarContainerError` that names the cause and the key path. Nothing has changed.
  @discardableResult
  public func restore(
    fromJSON data: Data, as author: AnyAuthor? = nil, decoder: JSONDecoder = JSONDecoder(),
    isolation: isolated (any Actor)? = #isolation
  ) throws -> RestoreReport {
    let coder = Coder(decoder: decoder, mindsSkipping: false)
    let plan = try RestorePlan.restoring(self, from: JSON(document: data, for: decoder), coder)
    withBatch(as: author, for: .restore, isolation: isolation, plan.apply)
    return plan.report
  }

  /// Applies an RFC 6902 JSON Patch to the live model, in one batch.
  ///
  /// ```swift
  /// try board.apply(patch: Data(#"[{"op":"replace","path":"/cards/0/title","value":"Sea"}]"#.utf8))
  /// ```
  ///
  /// The paths are those of ``jsonData(encoder:)``. Only what the patch touches is set, and the
  /// containers in lists are kept by their ids.
  ///
  /// - Parameters:
  ///   - patch: A JSON array of operations, in UTF-8.
  ///   - author: The author of the edits.
  ///   - decoder: Reads the patch's values.
  ///   - encoder: Gives the keys, and the values that the patch tests or changes in part.
  ///   - isolation: The caller's actor, whose trackers send as the batch ends.
  /// - Throws: A `VarContainerError` that names the operation and its path. Nothing has changed.
  public func apply(
    patch: Data, as author: AnyAuthor? = nil, decoder: JSONDecoder = JSONDecoder(),
    encoder: JSONEncoder = JSONEncoder(), isolation: isolated (any Actor)? = #isolation
  ) throws {
    let coder = Coder(encoder: encoder, decoder: decoder, mindsSkipping: false)
    let plan = try withoutTracking {
      try PatchedDocument.plan(PatchOperation.all(in: patch), for: self, coder)
    }
    withBatch(as: author, for: .patch, isolation: isolation, plan.apply)
  }
}
