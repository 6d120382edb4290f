extension Inspector {
  /// One observation, as it was when it was listed. It holds nothing but text.
  public struct Observation: Hashable, Sendable, CustomStringConvertible {
    /// The file in which it began, as `#fileID` gives it. It is empty if that is not known.
    public let file: String

    /// The line on which it began, or 0 if that is not known.
    public let line: Int

    /// Whether it, or its receiver, is paused.
    public let isPaused: Bool

    /// The name of the source.
    public let source: String

    /// The name of the observer, or of the transform source that it feeds. A stream has neither.
    public let observer: String?

    /// One line with all of that.
    public var description: String {
      (line == 0 ? "" : "\(file):\(line): ") + "\(observer ?? "something") observes \(source)"
        + (isPaused ? " (paused)" : "")
    }
  }

  /// Observations in the order they began. It prints one on each line.
  public struct Listing: RandomAccessCollection, Sendable, CustomStringConvertible {
    private var observations: [Observation] = []

    package init() {}

    /// Zero.
    public var startIndex: Int { 0 }

    /// The number of observations.
    public var endIndex: Int { observations.count }

    /// The observation at `position`.
    public subscript(position: Int) -> Observation { observations[position] }

    /// The first hundred observations, and how many more there are.
    public var description: String {
      guard isEnabled else { return offNotice }
      let rest = count > 100 ? ["… \(count - 100) more were left out"] : []
      return isEmpty
        ? "No observations." : (prefix(100).map(\.description) + rest).joined(separator: "\n")
    }
  }

  /// The observations of `source`. A Derived that reads it is none: ``graph(around:)-(MessageSource)`` shows those.
  public static func observations(of source: some MessageSource) -> Listing {
    #if DEBUG
      Listing(source.erasedLabel.observations?.handles ?? [])
    #else
      Listing()
    #endif
  }

  /// The observations that `observer` owns, tracked bodies included.
  public static func observations(by observer: some Observer) -> Listing {
    #if DEBUG
      Listing(observer.receiver.handles)
    #else
      Listing()
    #endif
  }
}

#if DEBUG
  extension Inspector.Listing {
    package init(_ handles: [ObservationHandle]) {
      self.init()
      observations = handles.map(Inspector.Observation.init).compactMap { $0 }
    }
  }

  extension Inspector.Observation {
    /// Nil if it has ended.
    init?(_ handle: ObservationHandle) {
      let note = handle.debugNote
      var (leader, observer) = (handle, note.observer)
      if case .whole = note.role { return nil }
      if case .member(let keeper) = note.role { leader = keeper }
      if case .relay = note.role { observer = note.label }
      guard handle.isActive, leader.isActive else { return nil }
      self.init(
        file: "\(note.site.file)", line: Int(note.site.line), isPaused: !leader.isReceiving,
        source: note.source?.text ?? "",
        observer: observer?.text ?? note.site.observer.map(Wording.name))
    }
  }

  extension Receiver {
    var handles: [ObservationHandle] {
      withExtendedLifetime(self) { observations.locked { observations.handlesWhileLocked } }
    }
  }
#endif
