#if DEBUG
  /// What debug builds know of an observation. It is complete once the observation has begun.
  package struct ObservationNote {
    package enum Role {
      case handler
      /// It passes messages on to the transform source that `label` names.
      case relay
      /// Its node says when it runs, which is not at each call.
      case trackedBody
      /// It holds the observations of an `eachOf`, and does nothing itself.
      case keeper
      /// It stands for the two parts of a `merge`, which are listed in its place.
      case whole
      /// It is one of a keeper's, or that of the source which a `switchMap` has chosen.
      case member(of: ObservationHandle)
    }

    package var role = Role.handler
    package var label = Label(ObservationHandle.self, name: "an observation")
    var site = Site("", 0)
    /// The source as the user knows it, and the receiver.
    package var source: Label?
    var observer: Label?

    /// Whether the user's own call began it.
    var isUsers: Bool {
      switch role {
      case .handler, .trackedBody, .keeper: true
      case .relay, .whole, .member: false
      }
    }
  }

  extension ObservationHandle {
    /// What `findLeaks` has open. Each gathers the observations that begin.
    @TaskLocal package static var registers: [Register] = []

    /// Invariant for Sendable: the array is guarded by this object's lock.
    package final class Register: @unchecked Sendable {
      private var handles: [ObservationHandle]? = []

      package init() {}

      fileprivate func add(_ handle: ObservationHandle) {
        withLock(self) { handles?.append(handle) }
      }

      /// Returns what it has gathered, and gathers no more.
      package func close() -> [ObservationHandle] { withLock(self) { handles.take() } ?? [] }
    }

    @usableFromInline
    func place(at site: Site) {
      debugNote.site = site
      debugNote.label.name = site.text
    }

    func willBegin(on channel: Channel, ownedBy receiver: Receiver?) {
      debugNote.source = debugNote.source ?? channel.debugLabel
      debugNote.observer = debugNote.observer ?? receiver?.debugLabel
      if let type = debugNote.site.observer { receiver?.debugLabel.belong(to: type) }
      if debugNote.isUsers { for register in Self.registers { register.add(self) } }
    }
  }
#endif
