#if DEBUG
  /// What debug builds keep with a node. It is guarded by the node's latch.
  struct NodeNote {
    /// Nil for the inner nodes of a live list, which are in no trace or picture.
    var label: Label?
    /// Whether its closure is an observation's handler.
    var isHandler = false
    /// What last changed it, and the change of an input that it is about to run for.
    var event: Event?
    var trigger: Event?
  }

  extension Node {
    var debugNote: NodeNote { vertex.withNote { $0 } }

    @usableFromInline
    package func setLabel(_ label: Label, isHandler: Bool = false) {
      vertex.withNote { ($0.label, $0.isHandler) = (label, isHandler) }
      label.node = Held(self)
    }

    /// Notes that the current event has changed this Var or property.
    func noteChange() {
      let event = Tracer.current
      vertex.withNote { $0.event = event }
    }

    func noteTrigger(_ event: Event?) { vertex.withNote { $0.trigger = event } }

    /// Adds a line about this node to the current event.
    package func remark(_ words: String, after cause: Event?) {
      guard let label = debugNote.label else { return }
      Tracer.note(.handler, label, words, after: cause)
      Tracer.printLogIfAtRest()
    }

    /// Runs the closure, as an event that the change of its input led to.
    func performTraced() -> Bool {
      let frame = beginTracedRun()
      let isChanged = vertex.perform(.run)
      endTracedRun(frame, isChanged: isChanged)
      return isChanged
    }

    private func beginTracedRun() -> Tracer.Frame {
      let (note, trigger) = vertex.withNote { ($0, $0.trigger.take()) }
      guard let label = note.label else { return Tracer.resume(trigger) }
      let words = note.isHandler ? "ran" : note.event == nil ? "computed" : "recomputed"
      return Tracer.begin(
        note.isHandler ? .handler : .computation, label, words, after: trigger ?? Tracer.current)
    }

    private func endTracedRun(_ frame: Tracer.Frame, isChanged: Bool) {
      let note = vertex.withNote { note in
        defer { note.event = frame.event }
        return note
      }
      if !isChanged && note.label != nil && !note.isHandler && note.event != nil {
        Tracer.append(", unchanged")
      }
      frame.end()
    }

    /// Has what follows come from this node's last run.
    @usableFromInline
    func resumeRun() -> Tracer.Frame { Tracer.resume(debugNote.event) }
  }
#endif
