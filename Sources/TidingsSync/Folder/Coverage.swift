/// What one part needs and what it brings, for each site by its id. Unlike a `Part`, it means the same to every replica.
struct Extent: Sendable {
  let spans: [(site: UInt64, from: Int64, to: Int64)]

  /// Reads the start of a part.
  init(of bytes: [UInt8], in range: Range<Int>) throws(ReplicaError) {
    let sites = Sites()
    spans = try PartReader.spans(from: ByteReader(bytes, in: range), in: sites).map {
      (sites[$0.site].id, $0.from, $0.to)
    }
  }

  func isReady(in version: Replica.Version) -> Bool {
    spans.allSatisfy { version[$0.site] >= $0.from }
  }
}

/// The version that a new replica would have after merging some parts.
struct Coverage: Sendable {
  private(set) var version = Replica.Version()
  /// The parts that it would still be waiting with.
  private(set) var waiting: [Extent] = []

  init(of parts: [Extent] = []) { add(parts) }

  mutating func add(_ parts: [Extent]) {
    guard !parts.isEmpty else { return }
    waiting += parts
    var count = Int.max
    while waiting.count < count {
      count = waiting.count
      waiting = waiting.filter { part in
        guard part.isReady(in: version) else { return true }
        for span in part.spans { version.raise(span.site, to: span.to) }
        return false
      }
    }
  }
}
