/// Whether the caller is on a tracker's actor, as far as that can be told.
enum Whereabouts {
  case home, elsewhere, unknown

  /// `home` is nil for a manual tracker.
  init(of transaction: Transaction, relativeTo home: Home?) {
    if let home, let actor = transaction.batchActor {
      self = actor == home.identity && home.isAlive ? .home : .elsewhere
    } else if home?.isMain == true {
      self = Home.isOnMainQueue ? .home : .elsewhere
    } else {
      self = .unknown
    }
  }
}
