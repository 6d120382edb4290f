#if DEBUG
  extension Channel {
    /// Delivers as a release build does, and notes what becomes of each observation.
    func deliverTraced<Message>(
      _ message: Message, from author: Borrowed<AnyAuthor>, sentAt moment: UInt64, isMerged: Bool
    ) {
      let delivery = Tracer.beginDelivery(
        of: message, by: author.object, on: self, isMerged: isMerged)
      defer { delivery.end() }
      observations.forEachUnended { handle, start in
        guard start <= moment else {
          return handle.noteSkipped("skipped, since it began after this was sent")
        }
        guard handle.isReceiving else { return handle.noteSkipped() }
        let frame = handle.beginRun()
        handle.call(message, from: author, sentAt: moment)
        frame?.end()
      }
    }
  }

  extension ObservationHandle {
    func beginRun() -> Tracer.Frame? {
      switch debugNote.role {
      case .handler, .member: Tracer.begin(.handler, debugNote.label, "ran")
      case .relay: Tracer.begin(.computation, debugNote.label, "passed it on")
      case .trackedBody, .keeper, .whole: nil
      }
    }

    /// Why a message doesn't reach it, if it is not receiving.
    var excuse: String { isActive ? "skipped, since it is paused" : "skipped, since it has ended" }

    func noteSkipped(_ reason: String? = nil) {
      guard Tracer.isTraced(Tracer.current) else { return }
      if case .keeper = debugNote.role { return }
      Tracer.note(.handler, debugNote.label, reason ?? excuse)
    }
  }
#endif
