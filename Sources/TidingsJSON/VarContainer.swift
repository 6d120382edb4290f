import Foundation

/// A class whose Vars can be saved as JSON and restored in place. It needs no `Codable`.
///
/// ```swift
/// final class Settings: VarContainer {
///   let volume = Var(5)
///   @ObservableVar var theme = "light"
/// }
/// let data = try settings.jsonData()
/// try settings.restore(fromJSON: data)
/// ```
///
/// Stored `Var`, `VarList`, `@ObservableVar` and `@Tracked` properties are saved under their names,
/// inherited ones and those of nested containers too. Plain properties are ignored.
public protocol VarContainer: AnyObject {}

/// Where a restored document and the model did not match. Keys are sorted, dotted paths.
public struct RestoreReport: Equatable, Sendable {
  /// Properties that the document lacks, and that kept their values. Optionals are not listed,
  /// because leaving the key out is how nil is written.
  public internal(set) var missingKeys: [String] = []

  /// Keys of the document that the model has no property for.
  public internal(set) var unknownKeys: [String] = []
}

extension VarContainer {
  /// The Vars' values as a JSON object with sorted keys.
  ///
  /// - Parameter encoder: Supplies formatting, strategies and `userInfo`. It is not changed.
  /// - Returns: UTF-8 JSON.
  /// - Throws: A ``VarContainerError`` that names the property that can't be saved.
  public func jsonData(encoder: JSONEncoder = JSONEncoder()) throws -> Data {
    let snapshot = Snapshot(layout: try Layout(of: self))
    return try VarContainerError.naming([]) { try encoder.sortingKeys().encode(snapshot) }
  }

  /// Sets the live Vars to a document's values, in one batch. Observers stay attached.
  ///
  /// - Parameters:
  ///   - data: A JSON object in UTF-8, UTF-16 or UTF-32.
  ///   - author: The author of the updates.
  ///   - decoder: Supplies strategies and `userInfo`.
  ///   - isolation: The caller's actor, whose trackers send as the batch ends.
  /// - Returns: The keys that were missing or unknown.
  /// - Throws: A ``VarContainerError`` that names the cause and the key path. Nothing has changed.
  @discardableResult
  public func restore(
    fromJSON data: Data, as author: AnyAuthor? = nil, decoder: JSONDecoder = JSONDecoder(),
    isolation: isolated (any Actor)? = #isolation
  ) throws -> RestoreReport {
    let plan = RestorePlan(layout: try Layout(of: self))
    try plan.read(data, with: decoder)
    withBatch(as: author) { plan.apply() }
    return plan.report
  }
}
