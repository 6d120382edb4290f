import Foundation

/// All autosavers of the process that are open, or that still have something to write.
package enum OpenSavers {
  /// Naming them as text needs neither UIKit nor WatchKit, so this also works in an app extension.
  private static let warnings = [
    "UIApplicationDidEnterBackgroundNotification", "UIApplicationWillTerminateNotification",
    "NSExtensionHostDidEnterBackgroundNotification", "WKApplicationDidEnterBackgroundNotification",
  ]

  private static let savers: Locked<[ObjectIdentifier: Autosaver]> = {
    atexit { OpenSavers.saveAll() }
    for name in warnings {
      _ = NotificationCenter.default.addObserver(
        forName: Notification.Name(name), object: nil, queue: nil
      ) { _ in saveAll() }
    }
    return Locked([:])
  }()

  static func add(_ saver: Autosaver) { savers { $0[ObjectIdentifier(saver)] = saver } }

  static func remove(_ saver: Autosaver) {
    extendLifetime(savers { $0.removeValue(forKey: ObjectIdentifier(saver)) })
  }

  private static func saveAll() {
    for saver in savers({ Array($0.values) }) { saver.saveNow(waitsForActor: true) }
  }

  /// Has those at `path` save, so that a document that is closed and opened again at once has its last edits.
  package static func settle(at path: FilePath, on actor: (any Actor)?) {
    let namesakes = savers { Array($0.values) }.filter { $0.path.name == path.name }
    for saver in namesakes where saver.path.canonical == path.canonical {
      saver.saveNow(on: actor, waitsForActor: false)
    }
  }
}
