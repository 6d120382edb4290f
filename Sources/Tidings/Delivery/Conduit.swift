/// What the channel of a transform source knows about the way that messages reach it. It is used only
/// while that source lives.
final class Conduit {
  /// Whether the source keeps its origin alive, as all but `weak()` do.
  let holdsOrigin: Bool
  /// The transform source.
  let source: () -> any MessageSource
  /// The channel whose messages this one passes on, and the second one of a `merge` or a `switchMap`.
  let origin: () -> Channel?
  let branch: () -> Channel?
  /// Hears of each observation that begins here or further down, and of the source that it observes.
  var didAdd: ((ObservationHandle, any MessageSource) -> Void)?

  init(
    holdsOrigin: Bool, source: @escaping () -> any MessageSource, origin: @escaping () -> Channel?,
    branch: @escaping () -> Channel?
  ) {
    (self.holdsOrigin, self.source, self.origin, self.branch) = (
      holdsOrigin, source, origin, branch
    )
  }
}

extension Channel {
  /// This channel, and those that feed it, nearest first and each once.
  func withOrigins(thatAreHeld onlyHeld: Bool = false) -> [Channel] {
    var (all, next) = ([self], 0)
    // No channel can come twice before the ways have parted.
    var seen: Set<ObjectIdentifier>?
    func add(_ channel: Channel?) {
      guard let channel, seen?.insert(ObjectIdentifier(channel)).inserted != false else { return }
      all.append(channel)
    }
    while next < all.count {
      defer { next += 1 }
      guard let conduit = all[next].conduit, conduit.holdsOrigin || !onlyHeld else { continue }
      let branch = conduit.branch()
      if branch != nil && seen == nil { seen = [] }
      add(conduit.origin())
      add(branch)
    }
    return all
  }
}
