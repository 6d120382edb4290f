extension Replica {
  /// Which edits a replica has. Send it to another, whose ``Replica/data(since:)`` then has the rest.
  ///
  /// It is coded as an object that has a count of edits for each launch in which someone edited.
  public struct Version: Codable, Hashable, Sendable {
    private(set) var counts: [UInt64: Int64] = [:]

    /// The version of no edits at all.
    public init() {}

    /// Reads a version, and throws if it is none.
    public init(from decoder: any Decoder) throws {
      let container = try decoder.singleValueContainer()
      for (key, count) in try container.decode([String: Int64].self) {
        guard let id = UInt64(key, radix: 16), 1..<Dot.counterLimit ~= count else {
          throw DecodingError.dataCorruptedError(
            in: container, debugDescription: "This is no version of a replica.")
        }
        counts[id] = count
      }
    }

    /// Writes the version.
    public func encode(to encoder: any Encoder) throws {
      var container = encoder.singleValueContainer()
      try container.encode(
        Dictionary(uniqueKeysWithValues: counts.map { (String($0, radix: 16), $1) }))
    }

    init(of sites: Sites) {
      for site in sites.all where site.count > 0 { counts[site.id] = site.count }
    }

    /// How many edits it has of the site with this id.
    subscript(site: UInt64) -> Int64 { counts.isEmpty ? 0 : counts[site] ?? 0 }

    func covers(_ other: Version) -> Bool { other.counts.allSatisfy { self[$0.key] >= $0.value } }

    /// Takes in the edits of a site up to `count`.
    mutating func raise(_ site: UInt64, to count: Int64) {
      if count > self[site] { counts[site] = count }
    }

    /// Leaves only the sites of which it has more than `sites`.
    mutating func drop(coveredBy sites: Sites) {
      guard !counts.isEmpty else { return }
      counts = counts.filter { id, count in sites.index(of: id).map { sites[$0].count } ?? 0 < count
      }
    }

    func vector(in sites: Sites) -> Vector {
      Vector(
        counts.compactMap { id, count in sites.index(of: id).map { Dot(site: $0, counter: count) } }
      )
    }
  }
}
