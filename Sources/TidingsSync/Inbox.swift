import Foundation

/// Reads what comes in, and holds each part until all that it needs has come.
final class Inbox {
  static var byteLimit: Int { 64 << 20 }
  static var partLimit: Int { 250_000 }

  private final class Waiting {
    let bytes: [UInt8]
    /// The edits that it needs, and that were not there when it was last looked at.
    var needs: [Dot]

    init(_ bytes: [UInt8], needs: [Dot]) { (self.bytes, self.needs) = (bytes, needs) }
  }

  private let document: Document
  private var sites: Sites { document.sites }
  /// For each site, the parts that wait for one of its edits, by the counter of that.
  private var waiting: [Int: [Int64: [Waiting]]] = [:]
  /// The bytes of those parts, each with the number of its arrival.
  private var held: [[UInt8]: Int] = [:]
  private var heldSize = 0
  /// How many parts have ever had to wait.
  private(set) var arrivalCount = 0

  init(of document: Document) { self.document = document }

  var isWaiting: Bool { !held.isEmpty }
  var waitingParts: [[UInt8]] { held.sorted { $0.value < $1.value }.map(\.key) }

  /// Reads all parts of `data`, and returns those that `admit` lets in. If anything throws, nothing has changed.
  func read(
    _ data: Data, in envelope: Envelope, admit: (Part) throws(ReplicaError) -> Bool = { _ in true }
  ) throws(ReplicaError) -> Few<Part> {
    let ((bytes, ranges), siteCount) = (try envelope.open(data), sites.all.count)
    var isTaken = false
    defer { if !isTaken { sites.keepFirst(siteCount) } }
    var found = Few<Part>()
    for range in ranges {
      let part = try PartReader.part(from: ByteReader(bytes, in: range), in: sites)
      if try admit(part) { found.append(part) }
    }
    try checkRoom(for: found)
    isTaken = !found.isEmpty
    return found
  }

  private func checkRoom(for parts: Few<Part>) throws(ReplicaError) {
    if parts.allSatisfy({ document.isReady(for: $0) }) { return }
    var (coming, size, count) = (Vector(), heldSize, held.count)
    for (index, part) in parts.enumerated() {
      let spans = part.spans
      if spans.allSatisfy({ sites.covers($0.needed) || coming.covers($0.needed) }) {
        if index + 1 < parts.count { for span in spans { coming.add(span.last) } }
      } else if held[Array(part.bytes!)] == nil {
        (size, count) = (size + part.bytes!.count, count + 1)
      }
    }
    guard size > Self.byteLimit || count > Self.partLimit else { return }
    throw ReplicaError(
      .tooLarge,
      "Over \(Self.partLimit) deltas or \(Self.byteLimit >> 20) MiB would wait for earlier ones. Merge the sender's data(since:)."
    )
  }

  /// Has `join` take in the parts that are new and ready, and those that have waited for them.
  func take(_ parts: Few<Part>, by join: (Part) -> Void) {
    for part in parts where document.hasNews(in: part.spans) {
      guard document.isReady(for: part) else {
        hold(Array(part.bytes!), needs: part.spans.map(\.needed))
        continue
      }
      var due = waiters(for: part, after: join)
      while let next = due.popLast() {
        guard !wait(next) else { continue }
        (held[next.bytes], heldSize) = (nil, heldSize - next.bytes.count)
        // These bytes have been read before.
        let part = try! PartReader.part(
          from: ByteReader(next.bytes, in: next.bytes.indices), in: sites)
        guard document.hasNews(in: part.spans) else { continue }
        due += waiters(for: part, after: join)
      }
    }
  }

  /// Joins a part, and returns those that have waited for one of its edits.
  private func waiters(for part: Part, after join: (Part) -> Void) -> [Waiting] {
    guard !waiting.isEmpty else {
      join(part)
      return []
    }
    let before = part.spans.map { sites.last(of: $0.site) }
    join(part)
    return before.flatMap { old -> [Waiting] in
      let count = sites[old.site].count
      guard count > old.counter, var parts = waiting.removeValue(forKey: old.site) else {
        return []
      }
      defer { if !parts.isEmpty { waiting[old.site] = parts } }
      let counters =
        count - old.counter < parts.count
        ? Array(old.counter + 1...count) : parts.keys.filter { $0 <= count }.sorted()
      return counters.reversed().flatMap { parts.removeValue(forKey: $0) ?? [] }
    }
  }

  private func hold(_ bytes: [UInt8], needs: [Dot]) {
    guard held[bytes] == nil else { return }
    (held[bytes], heldSize, arrivalCount) = (arrivalCount, heldSize + bytes.count, arrivalCount + 1)
    _ = wait(Waiting(bytes, needs: needs))
  }

  /// Files a part under an edit that it lacks, and says whether there is one.
  private func wait(_ part: Waiting) -> Bool {
    while let need = part.needs.last, sites.covers(need) { part.needs.removeLast() }
    guard let need = part.needs.last else { return false }
    waiting[need.site, default: [:]][need.counter, default: []].append(part)
    return true
  }
}
