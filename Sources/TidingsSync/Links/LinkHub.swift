import Foundation

// Two links begin with a `Greeting` each, and answer the other's with a catch-up. From then on each peer has all that
// its link's replica had as the last action ended. So a part that is made or merged in an action goes to all of them
// as the same bytes, except to those that are known to have it, such as the one that it came from.

/// Passes what a replica gets on to its links.
final class LinkHub {
  private struct News {
    let bytes: [UInt8]
    /// The last edit that it has of each site, by the site's id.
    let edits: [(site: UInt64, count: Int64)]
  }

  private struct Entry {
    weak var peer: Peer?

    var isClosed: Bool { peer?.send == nil }
  }

  private let document: Document
  private let inbox: Inbox
  private let envelope: Envelope
  private var sites: Sites { document.sites }
  /// All peers, and those that are new or have sent something since the last flush.
  private var (entries, active) = ([Entry](), [Entry]())
  /// The parts since the last flush, and those that an echo holds back.
  private var (news, held) = ([News](), [News]())
  /// Whether any link has been sent a catch-up, and so needs the parts that follow.
  private var wantsParts = false
  /// Whether a link has asked for a catch-up since the last flush. What is held back goes out with that.
  private(set) var isCatchingUp = false

  init(of document: Document, _ inbox: Inbox, in envelope: Envelope) {
    (self.document, self.inbox, self.envelope) = (document, inbox, envelope)
  }

  var hasWork: Bool { !news.isEmpty || !active.isEmpty }

  func add(_ peer: Peer) {
    entries.append(Entry(peer: peer), droppingWhenFull: \.isClosed)
    active.append(Entry(peer: peer), droppingWhenFull: \.isClosed)
  }

  /// Takes a change that has just ended, and returns its bytes if it has needed them.
  func add(_ change: Change, isHeld: Bool) -> [UInt8]? {
    guard wantsParts else { return nil }
    if !isHeld { releaseHeld() }
    let part = document.part(of: change)
    let bytes = PartWriter.bytes(of: part, in: sites)
    add(bytes, with: part.spans, isHeld: isHeld)
    return bytes
  }

  private func add(_ bytes: [UInt8], with spans: Few<Part.Span>, isHeld: Bool = false) {
    let edits = spans.lazy.filter { $0.hasEdits }.map { (self.sites[$0.site].id, $0.to) }
    let part = News(bytes: bytes, edits: Array(edits))
    if isHeld { held.append(part) } else { news.append(part) }
  }

  func releaseHeld() { if !held.isEmpty { news += exchange(&held, with: []) } }

  /// Has `join` take in a part, and takes what is new in it.
  func passOn(_ part: Part, after join: () -> Void) {
    guard wantsParts else { return join() }
    let spans = part.spans
    // A saved state may be large, and have one new edit.
    let overlaps = spans.contains { $0.hasEdits && sites[$0.site].count > $0.from }
    let before = overlaps ? sites.vector : nil
    join()
    guard let news = before.map(document.part) else {
      return add(Array(part.bytes!), with: spans)
    }
    add(PartWriter.bytes(of: news, in: sites), with: news.spans)
  }

  // MARK: Receiving

  func receive(_ data: Data, from peer: Peer, joining join: (Part) -> Void)
    throws(ReplicaError)
  {
    active.append(Entry(peer: peer))
    guard Envelope.content(of: data) != .greeting else {
      peer.take(try Greeting(reading: data, in: envelope))
      return isCatchingUp = true
    }
    let waitCount = inbox.arrivalCount
    let parts: Few<Part>
    do {
      parts = try inbox.read(data, in: envelope) { part throws(ReplicaError) in
        peer.canEdit ? true : try admitsFromViewer(part)
      }
    } catch {
      peer.noteEdits(leavingGap: error.kind == .damaged)
      throw error
    }
    for span in parts.lazy.flatMap(\.spans) where span.hasEdits {
      peer.version.raise(sites[span.site].id, to: span.to)
    }
    inbox.take(parts, by: join)
    peer.noteEdits(leavingGap: inbox.arrivalCount > waitCount && inbox.isWaiting)
  }

  /// Lets nothing in. What a viewer's model held at first is no edit, and so is no error.
  private func admitsFromViewer(_ part: Part) throws(ReplicaError) -> Bool {
    let starts = Set(part.profiles.filter(\.profile.isStart).map(\.site))
    if part.spans.allSatisfy({ sites.covers($0.last) || starts.contains($0.site) }) {
      return false
    }
    throw ReplicaError(.readOnly, "The other end of the link has sent an edit, and may only watch.")
  }

  // MARK: Sending

  /// Sends each link what is due. The document must have all edits so far.
  func flush() {
    var messages = news.isEmpty ? [] : messages(with: exchange(&news, with: []))
    for entry in exchange(&active, with: []) {
      guard let peer = entry.peer, peer.send != nil else { continue }
      if exchange(&peer.isOwedGreeting, with: false) {
        messages.append((peer, greeting(for: peer)))
      }
      if peer.stage == .behind && !peer.goesFirst {
        if let data = catchUp(for: peer) { messages.append((peer, data)) }
        (peer.stage, wantsParts) = (.inStep, true)
      }
      if peer.stage == .inStep { peer.version.drop(coveredBy: sites) }
    }
    isCatchingUp = false
    // Only now does user code run, which may edit, link or close.
    for (peer, data) in messages { peer.send?(data) }
  }

  /// What each peer that is in step lacks of these parts.
  private func messages(with news: [News]) -> [(peer: Peer, data: Data)] {
    var (messages, openCount) = ([(peer: Peer, data: Data)](), 0)
    messages.reserveCapacity(entries.count)
    lazy var whole = envelope.data(of: news.map(\.bytes))
    for index in entries.indices {
      guard let peer = entries[index].peer, peer.send != nil else { continue }
      openCount += 1
      guard peer.stage == .inStep, case let count = news.count(where: { lacks($0, peer) }),
        count > 0
      else { continue }
      messages.append((peer, count == news.count ? whole : part(of: news, lackedBy: peer)))
    }
    if openCount < entries.count { entries.removeAll(where: \.isClosed) }
    if openCount == 0 { (wantsParts, held) = (false, []) }
    return messages
  }

  private func lacks(_ part: News, _ peer: Peer) -> Bool {
    part.edits.contains { !peer.owns($0.site) && peer.version[$0.site] < $0.count }
  }

  private func part(of news: [News], lackedBy peer: Peer) -> Data {
    envelope.data(of: news.filter { lacks($0, peer) }.map(\.bytes))
  }

  private func greeting(for peer: Peer) -> Data {
    let greeting = Greeting(of: sites, wantsGreeting: peer.stage == .unheard)
    peer.announcedStart = greeting.hasPrivateStart ? greeting.firstSite : nil
    return greeting.data(in: envelope)
  }

  private func catchUp(for peer: Peer) -> Data? {
    var vector = peer.version.vector(in: sites)
    for site in sites.all.indices where peer.owns(sites[site].id) {
      vector.add(sites.last(of: site))
    }
    let part = document.part(after: vector)
    if part.spans.isEmpty { return peer.mayBeWaiting ? envelope.data(of: []) : nil }
    return envelope.data(of: [PartWriter.bytes(of: part, in: sites)])
  }
}
