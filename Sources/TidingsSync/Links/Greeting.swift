import Foundation

/// The message in which one end of a link says what it has. The other answers with all the rest.
struct Greeting {
  /// The id of the replica's start, which those of its other sites follow.
  let firstSite: UInt64
  /// Whether that start may still give way. It is not in the version then.
  let hasPrivateStart: Bool
  /// Whether the sender has yet to get a greeting.
  let wantsGreeting: Bool
  private(set) var version = Replica.Version()

  init(of sites: Sites, wantsGreeting: Bool) {
    (firstSite, hasPrivateStart) = (sites.firstOwnID, sites.privateStart != nil)
    self.wantsGreeting = wantsGreeting
    for (index, site) in sites.all.enumerated() where index != sites.privateStart {
      version.raise(site.id, to: site.count)
    }
  }

  init(reading data: Data, in envelope: Envelope) throws(ReplicaError) {
    let (bytes, ranges) = try envelope.open(data, as: .greeting)
    var input = ByteReader(bytes, in: ranges.first ?? 0..<0)
    let flags = try input.byte()
    (hasPrivateStart, wantsGreeting) = (flags[0], flags[1])
    firstSite = try input.fixed(size: Sites.idSize)
    while !input.isAtEnd {
      let id = try input.fixed(size: Sites.idSize)
      version.raise(id, to: Int64(try input.number(below: Dot.counterLimit)))
    }
  }

  func data(in envelope: Envelope) -> Data {
    var out = ByteWriter(bytes: [UInt8(hasPrivateStart, wantsGreeting)])
    out.write(fixed: firstSite, size: Sites.idSize)
    for (id, count) in version.counts.sorted(by: <) {
      out.write(fixed: id, size: Sites.idSize)
      out.write(number: count)
    }
    return envelope.data(of: [out.bytes], as: .greeting)
  }
}
