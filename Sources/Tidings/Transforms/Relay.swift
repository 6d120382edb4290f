/// Carries other sources' messages into a transform source. This is the one place where such a source observes its origins.
///
/// The origins' handlers hold it. It doesn't hold the transform, which must be free to die.
final class Relay<Output> {
  /// The observation of a second origin, which it holds.
  private final class Branch {
    let origin: any MessageSource
    let observation = ObservationHandle()

    init(origin: some MessageSource) { self.origin = origin }

    deinit { observation.cancel() }
  }

  let channel: Channel
  private let keepsMoment: Bool
  /// When the origin sent the message that is passing through, if one is.
  @exclusivity(unchecked) private var moment: UInt64?
  private var observation: ObservationHandle?
  private weak var branch: Branch?
  #if DEBUG
    private let name: StaticString
  #endif

  /// With `keepsMoment`, a message counts as sent when the origin sent it, so that it skips
  /// observers who came later (D3). `name` is the transform's, for traces.
  init<Source: Messenger<Output>>(
    into source: Source, named name: StaticString, keepsMoment: Bool = true,
    holdsOrigin: Bool = true, origin: @escaping (Source) -> Channel?
  ) {
    (channel, self.keepsMoment) = (source.channel, keepsMoment)
    #if DEBUG
      self.name = name
    #endif
    let source = Borrowed(source)
    channel.conduit = Conduit(
      holdsOrigin: holdsOrigin, source: { source.object }, origin: { origin(source.object) },
      branch: { [weak self] in self?.branch?.origin.erasedChannel })
  }

  /// The way into the transform source.
  var inlet: Inlet<Output> {
    Inlet { [self] message, author in
      channel.send(message, from: author, sentAt: moment.take() ?? .max)
    } finish: { [self] in
      disconnectAll()
      channel.finish()
    }
  }

  /// Whether this relay's source is `other`, or among its origins.
  func feeds(_ other: (some MessageSource)?) -> Bool {
    other?.messenger.existingChannel?.withOrigins().contains { $0 === channel } == true
  }

  func disconnectAll() {
    let (observation, branch) = (observation.take(), branch)
    branch?.observation.cancel()
    observation?.cancel()
  }

  /// Stops observing the previous origin, and observes `origin` if there is one.
  func connect<Input>(to origin: Messenger<Input>?, through step: Step<Input, Output>) {
    observation.take()?.cancel()
    #if DEBUG
      channel.debugLabel.setOrigin(origin?.debugLabel, through: name)
    #endif
    guard let origin else { return }
    channel.isFinished = false
    let (handle, inlet) = (ObservationHandle(), step.connect(inlet))
    guard !channel.isFinished else { return }
    observation = handle
    observe(origin.channel, as: handle, into: inlet)
  }

  /// Observes a second origin, for as long as the result lives. One that this source feeds is refused, with nil.
  func branch<Input>(to origin: some MessageSource<Input>, into inlet: Inlet<Input>) -> AnyObject? {
    if feeds(origin) {
      reportRingOfOrigins(in: channel.conduit!.source())
      return nil
    }
    let branch = Branch(origin: origin)
    self.branch = branch
    #if DEBUG
      channel.debugLabel.branch = origin.erasedLabel
    #endif
    observe(origin.messenger.channel, as: branch.observation, into: inlet)
    return branch
  }

  private func observe<Input>(
    _ origin: Channel, as handle: ObservationHandle, into inlet: Inlet<Input>
  ) {
    #if DEBUG
      (handle.debugNote.role, handle.debugNote.label) = (.relay, channel.debugLabel)
    #endif
    let receive = inlet.receive
    let timed = ObservationHandler<Input>.timed { [self] message, author, moment in
      // A step may run user code that has the other origin send.
      let outer = exchange(&self.moment, with: keepsMoment ? moment : nil)
      receive(message, author)
      self.moment = outer
    }
    origin.add(handle, ownedBy: nil, handler: timed, earliest: channel.now)
    origin.onFinish(of: handle, inlet.finish)
    if origin.isFinished { inlet.finish() }
  }
}

func reportRingOfOrigins(in source: some MessageSource) {
  #if DEBUG
    let name = source.erasedLabel.name.map(Wording.cut) ?? "a \(type(of: source))"
  #else
    let name = "a \(type(of: source))"
  #endif
  Diagnostics.report(
    .cycle,
    "\(name) was given an origin that it feeds itself, and has refused it. To make a loop on "
      + "purpose, send from a handler.")
}
