/// Carries an origin's messages through a step and into another source. This is the one place where
/// a transform source observes its origin.
final class Relay<Input, Output> {
  /// What the origin's handler holds. It doesn't hold the transform, which must be free to die.
  private final class Outlet {
    let channel: Channel
    /// When the origin sent the message that is passing through, if one is.
    var moment: UInt64?

    init(_ channel: Channel) { self.channel = channel }
  }

  private final class Link<Source: Messenger<Output>>: Conduit {
    private let target: Borrowed<Source>
    private let findOrigin: (Source) -> Messenger<Input>?
    let holdsOrigin: Bool

    init(into source: Source, holdsOrigin: Bool, origin: @escaping (Source) -> Messenger<Input>?) {
      (target, self.holdsOrigin, findOrigin) = (Borrowed(source), holdsOrigin, origin)
    }

    var origin: Channel? { findOrigin(target.object)?.channel }
    var source: any MessageSource { target.object }
    var didAdd: ((ObservationHandle, any MessageSource) -> Void)?
  }

  private let step: Step<Input, Output>
  private let outlet: Outlet
  private let keepsMoment: Bool
  private var observation: ObservationHandle?
  #if DEBUG
    private let name: StaticString
  #endif

  /// Makes a relay for `source`, which holds it, and connects it to the source's `origin`.
  ///
  /// With `keepsMoment`, a message counts as sent when the origin sent it, so that it skips
  /// observers who came later (D3).
  init<Source: Messenger<Output>>(
    _ step: Step<Input, Output>, named name: StaticString, into source: Source,
    keepsMoment: Bool = true, holdsOrigin: Bool = true,
    origin: @escaping (Source) -> Messenger<Input>?
  ) {
    self.step = step
    #if DEBUG
      self.name = name
    #endif
    self.keepsMoment = keepsMoment
    outlet = Outlet(source.channel)
    source.channel.conduit = Link(into: source, holdsOrigin: holdsOrigin, origin: origin)
    connect(to: origin(source))
  }

  deinit { observation?.cancel() }

  /// Whether this relay's source is `other`, or among its origins.
  func feeds(_ other: Messenger<Input>?) -> Bool {
    other?.existingChannel?.withOrigins.contains { $0 === outlet.channel } == true
  }

  /// Stops observing the previous origin, and observes `origin` if there is one.
  func connect(to origin: Messenger<Input>?) {
    observation.take()?.cancel()
    #if DEBUG
      outlet.channel.debugLabel.setOrigin(origin?.debugLabel, through: name)
    #endif
    guard let origin else { return }
    let (outlet, keepsMoment) = (outlet, keepsMoment)
    let handler = step.connect { message, author in
      outlet.channel.send(message, from: author, sentAt: outlet.moment.take() ?? .max)
    }
    let handle = ObservationHandle()
    observation = handle
    #if DEBUG
      (handle.debugNote.role, handle.debugNote.label) = (.relay, outlet.channel.debugLabel)
    #endif
    let timed = ObservationHandler<Input>.timed { message, author, moment in
      if keepsMoment { outlet.moment = moment }
      handler(message, author)
      outlet.moment = nil
    }
    origin.channel.add(handle, ownedBy: nil, handler: timed, earliest: outlet.channel.now)
  }
}
