import Foundation
import TidingsSync

// A document is one stream, each of whose entries is something that a replica can merge. Merging in any order and any
// number of times is harmless, so nobody has to remember a place in the stream, or know whether an XADD arrived.
//
// Redis is only the carrier. If it loses the stream, the processes fill it again from their folders.

/// Keeps a replica and its stream equal, for as long as one connection lasts.
@MainActor
final class Session: Observer {
  /// An entry has one field, with one of these names.
  private enum Kind: String {
    case delta
    /// A saved state, which takes the place of the entries that its writer had read.
    case state
    /// A state from someone who has found no stream.
    case first
  }

  let receiver = Receiver()
  private let (replica, key): (Replica, String)
  private let (reader, writer): (Redis, Redis)
  /// It merges only the stream, and so tells what that lacks.
  private let mirror: Replica
  /// The id of the last entry that was read.
  private var cursor = "0"
  /// The size of the last state, and the deltas since then.
  private var (stateSize, deltaCount, deltaSize) = (0, 0, 0)
  /// False once an entry has come that only a newer app can read, and that no state from here would have.
  private var canTrim = true
  private var lastWrite: Task<Void, Never>?
  private var writeFailure: (any Error)?

  /// Returns once the replica has all that the stream has, and the rest is on its way there.
  init(for replica: Replica, document: String, at address: RedisAddress) async throws {
    (self.replica, key) = (replica, "tidings:" + document)
    (reader, writer) = (try await Redis(at: address), try await Redis(at: address))
    mirror = try Replica(Board(), document: document, as: "")
    while try await !read(waiting: false).isEmpty {}
    if cursor == "0" { add(.first, replica.data()) } else { addWhatIsMissing() }
    observe(replica).receive(with: self) { me, delta in
      me.add(.delta, delta.data)
      me.trimIfLong()
    }
  }

  /// Merges each entry as it comes, until something fails.
  func follow() async throws -> Never {
    defer { stopObserving() }
    var hasRead = cursor != "0"
    while true {
      let kinds: [Kind?]
      do { kinds = try await read(waiting: true) } catch { throw writeFailure ?? error }
      if kinds.dropFirst(hasRead ? 0 : 1).contains(.first) { throw Self.lost }
      hasRead = cursor != "0"
      // A delta may build on an edit that came here through the folder.
      if !kinds.isEmpty && mirror.isWaiting { addWhatIsMissing() }
    }
  }

  /// Returns once the server has the edits so far, or has failed.
  func flush() async { await lastWrite?.value }

  private static var lost: RedisError { RedisError("The server has lost the stream") }

  private func read(waiting: Bool) async throws -> [Kind?] {
    let options = ["COUNT", "500"] + (waiting ? ["BLOCK", "5000"] : [])
    let entries = try await reader.call(["XREAD"] + options + ["STREAMS", key, cursor])[0][1].items
    return withBatch {
      entries.map { entry in
        let kind = Kind(rawValue: String(decoding: entry[1][0].bytes ?? Data(), as: UTF8.self))
        cursor = String(decoding: entry[0].bytes ?? Data(), as: UTF8.self)
        merge(entry[1][1].bytes ?? Data(), of: kind)
        return kind
      }
    }
  }

  private func merge(_ data: Data, of kind: Kind?) {
    do { for replica in [replica, mirror] { try replica.merge(data) } } catch {
      warn("The entry \(cursor) is passed over. \(error)")
      if (error as? ReplicaError)?.kind != .damaged { canTrim = false }
    }
    (stateSize, deltaCount, deltaSize) =
      kind == .delta ? (stateSize, deltaCount + 1, deltaSize + data.count) : (data.count, 0, 0)
  }

  private func addWhatIsMissing() {
    let missing = replica.data(since: mirror.version)
    if missing != replica.data(since: replica.version) { add(.delta, missing) }
  }

  /// Everyone reads each state, so one is added only when the deltas outweigh it.
  private func trimIfLong() {
    guard canTrim && deltaCount >= 100 && deltaSize > stateSize else { return }
    (deltaCount, deltaSize) = (0, 0)
    add(.state, replica.data())
    write(["XTRIM", key, "MINID", cursor])
  }

  private func add(_ kind: Kind, _ data: Data) {
    write(["XADD", key] + (kind == .first ? [] : ["NOMKSTREAM"]) + ["*", kind.rawValue], data)
  }

  /// Writes go in order, and none follows one that has failed. So nothing is trimmed before its state is there.
  private func write(_ words: [String], _ data: Data? = nil) {
    lastWrite = Task { [earlier = lastWrite] in
      await earlier?.value
      guard writeFailure == nil else { return }
      do { if try await writer.call(words, data).bytes == nil { throw Self.lost } } catch {
        writeFailure = error
        reader.close()
      }
    }
  }
}
