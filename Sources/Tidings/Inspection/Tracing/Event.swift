#if DEBUG
  /// Something that happened, with the event that led to it. A `Cause` carries the latest along, so the
  /// chain leads through batches, waiting messages and an actor's turns (I1).
  ///
  /// Invariant for Sendable: it never changes, and its closure holds only plain values.
  package final class Event: @unchecked Sendable {
    package enum Kind {
      /// A source sent, or was set.
      case message
      /// A Derived, a live list, a tracker or a transform source is working out what to send.
      case computation
      case handler
    }

    struct Content {
      let kind: Kind
      let label: Label
      /// What follows the label. For a message, it is nil unless that can be kept.
      var words: (() -> String)?
      var author: Label?
    }

    /// A longer chain loses its middle, so that a loop takes little memory, and no stack to release.
    private static var longestChain: Int { 128 }

    let content: Content
    let parent: Event?
    /// How many events are left out between the parent and this one.
    let gap: Int
    /// Its line in each trace that was open.
    let lines: [TraceLog.Line]
    private let length: Int

    convenience init(_ content: Content, after parent: Event?, lines: [TraceLog.Line]) {
      var parent = parent
      if let last = parent, last.length >= Self.longestChain { parent = last.shortened }
      self.init(content, parent: parent, gap: 0, lines: lines)
    }

    private init(_ content: Content, parent: Event?, gap: Int, lines: [TraceLog.Line]) {
      (self.content, self.parent, self.gap, self.lines) = (content, parent, gap, lines)
      length = (parent?.length ?? 0) + 1
    }

    /// This event and those that led to it, the latest first.
    var chain: some Sequence<Event> { sequence(first: self) { $0.parent } }

    var latestMessage: Event? { chain.first { $0.content.kind == .message } }

    /// A copy of the later half of the chain, which follows on its first event.
    private var shortened: Event {
      guard length <= Self.longestChain / 2 else {
        return Event(content, parent: parent!.shortened, gap: 0, lines: lines)
      }
      var (first, gap) = (self, 0)
      while let earlier = first.parent { (first, gap) = (earlier, gap + 1 + first.gap) }
      return Event(content, parent: first, gap: gap - 1, lines: lines)
    }

    /// The loop that the chain last went round, as in "a → App/Sum.swift:12 → b → App/Sum.swift:20 → a".
    var loop: String {
      let events = Array(chain)
      var indices: [ObjectIdentifier: Int] = [:]
      for (index, event) in events.enumerated() {
        guard let later = indices.updateValue(index, forKey: ObjectIdentifier(event.content.label))
        else { continue }
        var ring = Array(events[(later + 1)...index].reversed())
        let start = ring.firstIndex { $0.content.kind == .message } ?? 0
        ring = Array(ring[start...] + ring[...start])
        return "The loop is " + ring.map(\.content.label.text).joined(separator: " → ") + "."
      }
      let last = events.prefix(8).reversed().map(\.content.label.text)
      return "Its last steps were " + last.joined(separator: " → ") + "."
    }
  }
#endif
