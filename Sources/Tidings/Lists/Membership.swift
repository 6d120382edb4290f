/// The observations behind one `observe(eachOf:)` (C5). An observation of the list holds it, and does
/// nothing else, so pausing that doesn't stop it from keeping up.
final class Membership<Element, Source: MessageSource>: ListFollower<Element> {
  private final class Member {
    var element: Element
    let source: Source
    let key: Key?
    let handle = ObservationHandle()
    /// How often the element is in the list.
    var count = 0
    /// Messages from this moment on were sent after it had left.
    var end = UInt64.max

    init(_ element: Element, source: Source, key: Key?) {
      (self.element, self.source, self.key) = (element, source, key)
    }
  }

  /// An object alone, or the hash of a value's identity with what its source listens to.
  private struct Key: Hashable {
    let object: ObjectIdentifier
    var hash: Int?
  }

  private let handle: ObservationHandle
  private let source: (Element) -> Source
  private let receive: (Element, Source.Message, AnyAuthor) -> Void
  private let comparer = Comparer<Element>()
  /// In the list's order.
  private var members: [Member] = []
  private var membersByKey: [Key: Member] = [:]
  /// The live list that stands in for one of the user's own type.
  private var standIn: LiveList<Element>?

  init(
    _ handle: ObservationHandle, source: @escaping (Element) -> Source,
    receive: @escaping (Element, Source.Message, AnyAuthor) -> Void
  ) {
    (self.handle, self.source, self.receive) = (handle, source, receive)
  }

  deinit { for member in members { member.handle.cancel() } }

  func start(on list: some ListSource<Element>, ownedBy receiver: Receiver) {
    let transaction = Transaction.current
    transaction.hold()
    #if DEBUG
      handle.debugNote.role = .keeper
    #endif
    list.messenger.add(handle, ownedBy: receiver) { _, _ in extendLifetime(self) }
    if let list = list as? VarList<Element> {
      let followers = list.audience.followers ?? ListFollowers()
      list.audience.followers = followers
      followers.add(self, startingWith: list.variable.storage.value)
    } else {
      let live = list as? LiveList<Element> ?? makeStandIn(for: list)
      live.followers.add(self, startingWith: live.rows.value)
    }
    transaction.releaseHold()
  }

  private func makeStandIn(for list: some ListSource<Element>) -> LiveList<Element> {
    let live = LiveList { [weak list] in list?.value ?? [] }
    live.add(ObservationHandle(), ownedBy: nil) { _, _ in }
    standIn = live
    return live
  }

  override func record(_ edit: ListEdit<Element>) {
    // A list that has no observers left may skip edits.
    guard handle.isActive else { return }
    let leaving = members.picking(edit.splice.departures)
    let coming = zip(edit.splice.arrivals, edit.new).map { arrival, element in
      let stayer = arrival.isReplaced ? nil : arrival.link.map { leaving[$0] }
      let member = stayer ?? member(for: element)
      member.count += 1
      return member
    }
    ListEdit(edit.splice, old: leaving, new: coming).apply(to: &members)
    for member in leaving {
      member.count -= 1
      if member.count == 0 { retire(member) }
    }
  }

  private func member(for element: Element) -> Member {
    var key = comparer.object(of: element).map { Key(object: $0) }
    if let key, let member = membersByKey[key] { return member }
    let source = source(element)
    if key == nil, let hash = comparer.identity.hash(element) {
      let roots = source.messenger.channel.withOrigins().filter { $0.conduit?.origin() == nil }
      let others = roots.dropFirst().map(ObjectIdentifier.init)
      key = Key(object: ObjectIdentifier(roots[0]), hash: hash ^ others.hashValue)
      if let member = membersByKey[key!] {
        if comparer.identity.isShared(member.element, element) {
          extendLifetime(exchange(&member.element, with: element))
          return member
        }
        key = nil
      }
    }
    let member = Member(element, source: source, key: key)
    if let key { membersByKey[key] = member }
    let handler = ObservationHandler<Source.Message>.timed {
      [handle, receive] message, author, moment in
      #if DEBUG
        if moment >= member.end { Tracer.conclude("skipped, since the element had left the list") }
      #endif
      guard moment < member.end, handle.admitsMessage() else { return }
      receive(member.element, message, author)
    }
    member.handle.serve(handle)
    source.messenger.channel.add(member.handle, ownedBy: nil, handler: handler)
    return member
  }

  /// What the source has sent so far may still be waiting, so the observation ends after that.
  private func retire(_ member: Member) {
    if let key = member.key { membersByKey[key] = nil }
    member.end = member.source.messenger.channel.divide()
    Transaction.current.tidyUpLater { member.handle.cancel() }
  }
}
