/// The transforms that bring a second source into one observation.
extension ObservationTransformer {
  /// Passes on these messages and those of `other`, in the order that they are sent.
  ///
  /// ```swift
  /// observe(taps).merge(with: shakes) { refresh() }
  /// ```
  ///
  /// It counts as an observation of each source, and goes on while either is left. It holds `other` if that is a
  /// transform, a `Derived` or a tracker, so `merge(with: title.new())` needs nothing stored.
  public func merge(
    with other: some MessageSource<Message>, fileID: StaticString = #fileID, line: UInt = #line
  ) -> ObservationTransformer {
    var both = observed
    both.merged.append(other)
    let second = ObservationTransformer(observing: other, by: both.receiver, at: Site(fileID, line))
    return ObservationTransformer(both) { handle, next in
      guard handle.isActive else { return }
      let parts = [ObservationHandle(), ObservationHandle()]
      // Only the parts hold this source, so the whole observation ends when both of them have.
      let junction = Messenger<Void>()
      #if DEBUG
        handle.debugNote.role = .whole
      #endif
      junction.add(handle, ownedBy: both.receiver) { _, _ in }
      handle.adopt(parts)
      func begin(_ chain: ObservationTransformer, as index: Int, keeping source: AnyObject?) {
        let (part, sibling, receive) = (parts[index], parts[1 - index], next.receive)
        let kept: AnyObject = Box((handle, junction, source))
        let inlet = Inlet<Message> { message, author in
          receive(message, author)
          extendLifetime(kept)
        } finish: {
          if sibling.isActive { part.cancel() } else { next.finish() }
        }
        chain.connect(part, inlet)
      }
      // This chain may deliver its latest message as it begins, and a handler's answer to that must be heard.
      begin(second, as: 1, keeping: other.ifFedByOthers)
      begin(self, as: 0, keeping: nil)
    }
  }

  /// Passes on the messages of the source that `select` gives for the newest message.
  ///
  /// ```swift
  /// observe(selected).new().switchMap { $0?.title }.new { print("Renamed to", $0) }
  /// ```
  ///
  /// That source is held until the next one is chosen. Nil chooses none.
  public func switchMap<Source: MessageSource>(
    _ select: @escaping (Message) -> Source?
  ) -> ObservationTransformer<Source.Message> {
    ObservationTransformer<Source.Message>(observed) { handle, next in
      // Weak, since the flush outlives the observation, and debug builds have the inner handle hold the outer one.
      let current = LockedSlot<WeakBox>()
      let step = Step.switchMap(select) { source, inlet in
        let (inner, receive, channel) = (
          ObservationHandle(), inlet.receive, source.messenger.channel
        )
        inner.serve(handle)
        current.replace(with: WeakBox(inner))
        source.messenger.add(inner, ownedBy: nil) { if handle.admitsMessage() { receive($0, $1) } }
        channel.onFinish(of: inner, inlet.finish)
        if channel.isFinished { inlet.finish() }
        return Cancelling(inner)
      }
      connect(handle, step.connect(next))
      handle.onFlush { await (current.value?.object as? ObservationHandle)?.flush() }
    }
  }
}
