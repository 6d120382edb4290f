import Observation
@_exported import TestSupport
import TidingsBridge

@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
@Observable final class Model {
  var title = ""
  var count = 0
  var child: Model?

  /// Observation keeps a registered key path, and with it the probe.
  subscript(probe: Probe) -> Int {
    access(keyPath: \.[probe])
    return 0
  }
}

final class Probe: Hashable {
  private let canary: Canary?

  init(holding canary: Canary? = nil) { self.canary = canary }

  static func == (lhs: Probe, rhs: Probe) -> Bool { lhs === rhs }
  func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

final class Legacy {
  @Tracked var count = 0
  @Tracked var list: [Int] = []

  private let registrar = TrackingRegistrar()
  private var storedLevel = 0

  var level: Int {
    get {
      registrar.access(self, keyPath: \.level)
      return storedLevel
    }
    set { registrar.withMutation(of: self, keyPath: \.level) { storedLevel = newValue } }
  }
}
