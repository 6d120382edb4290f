import Foundation

/// Sends every edit of a model as an RFC 6902 JSON Patch.
///
/// ```swift
/// let patches = try PatchFeed(board)
/// observer.observe(patches).notFrom(peer).receive { patch in connection.send(patch.data) }
/// ```
///
/// Each set of edits that a `ChangeFeed` would send becomes one patch, with that author. Applied in order
/// to the model's earlier `jsonData()`, they give the later one. Store the feed, since observing doesn't
/// keep it alive. It holds the model weakly, so the model may own it.
public final class PatchFeed: Messenger<PatchFeed.Patch> {
  /// The operations for one set of edits.
  public struct Patch: Sendable, MergingMessage {
    /// An RFC 6902 document, in UTF-8.
    public var data: Data { Data(JSON.array(operations).text()) }

    var operations: [JSON]

    /// Adds the operations of `later`.
    public mutating func merge(_ later: Patch) { operations += later.operations }
  }

  private var reader: PatchReader?

  /// Makes a feed of the edits of `model`, in time proportional to the model's size.
  ///
  /// - Parameters:
  ///   - model: The root of the document.
  ///   - encoder: Supplies strategies and `userInfo`, as they are now. Patches are never pretty-printed.
  /// - Throws: A `VarContainerError` if the model can't be saved as it is now, or could change unheard.
  public init(_ model: some VarContainer, encoder: JSONEncoder = JSONEncoder()) throws {
    super.init()
    let coder = Coder(encoder: JSONEncoder(copying: encoder), mindsSkipping: false)
    reader = try PatchReader(of: model, coder, for: channel)
  }
}

#if DEBUG
  extension PatchFeed.Patch: Worded {
    package var wording: String { Wording.cut(String(decoding: data, as: UTF8.self)) }
  }
#endif
