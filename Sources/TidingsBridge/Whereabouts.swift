import Dispatch

/// Whether the caller is on a tracker's actor, as far as that can be told.
package enum Whereabouts {
  case home, elsewhere, unknown

  /// `home` is nil for a manual tracker.
  init(of transaction: Transaction, relativeTo home: Home?) {
    if let home, let actor = transaction.batchActor {
      self = actor == home.identity && home.isAlive ? .home : .elsewhere
    } else if home?.isMain == true {
      self = Self.isOnMainQueue ? .home : .elsewhere
    } else {
      self = .unknown
    }
  }

  package static var isOnMainQueue: Bool { DispatchQueue.getSpecific(key: mainQueueKey) != nil }

  private static let mainQueueKey: DispatchSpecificKey<Bool> = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
  }()
}
