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
    public private(set) var data: Data

    private var replacesAll: Bool

    init(_ bytes: [UInt8], replacesAll: Bool) {
      (data, self.replacesAll) = (Data(bytes), replacesAll)
    }

    /// Adds the operations of `later`.
    public mutating func merge(_ later: Patch) {
      guard !later.replacesAll else { return self = later }
      data.removeLast()
      data.append(contentsOf: [ascii(",")])
      data.append(later.data.dropFirst())
    }
  }

  private var log: EditLog?

  /// Makes a feed of the edits of `model`, in time proportional to the model's size.
  ///
  /// - Parameters:
  ///   - model: The root of the document.
  ///   - encoder: Supplies strategies and `userInfo`, as they are now. Patches are never pretty-printed.
  /// - Throws: A `VarContainerError` if the model can't be saved as it is now.
  public init(_ model: some VarContainer, encoder: JSONEncoder = JSONEncoder()) throws {
    super.init()
    let codecs = Codecs(encoder: encoder.compact(), mindsSkipping: true)
    _ = try withoutTracking { try codecs.save(model, at: Seat(root: model)) }
    log = try EditLog(
      of: model, for: channel, surveyor: codecs.surveyor, scribe: PatchScribe(codecs, for: channel))
  }
}

#if DEBUG
  extension PatchFeed.Patch: Worded {
    package var wording: String { Wording.cut(String(decoding: data, as: UTF8.self)) }
  }
#endif
