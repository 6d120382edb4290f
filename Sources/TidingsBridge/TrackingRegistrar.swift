/// Makes properties trackable whose storage you manage yourself, on every system.
///
/// ```swift
/// var level: Int {
///   get {
///     registrar.access(self, keyPath: \.level)
///     return device.level
///   }
///   set { registrar.withMutation(of: self, keyPath: \.level) { device.level = newValue } }
/// }
/// ```
///
/// Give each object its own. It can be used from any thread, and Observation sees its properties
/// where it exists.
public struct TrackingRegistrar: Sendable {
  private struct Property {
    let dependency = Dependency()
    let mirror: (any VariableMirror & Sendable)?
  }

  /// Invariant for Sendable: `properties` is guarded by this object's lock.
  private final class Storage: @unchecked Sendable {
    let usesObservation = ObservationSupport.isEnabled
    var properties: [AnyKeyPath: Property] = [:]

    deinit {
      for property in properties.values { property.dependency.removeDependents() }
    }

    /// Hashing a subscript's key path runs user code, so it works on a copy, outside the lock (L4).
    var snapshot: [AnyKeyPath: Property] { withLock(self) { properties } }

    func property(_ keyPath: AnyKeyPath) -> Property {
      while true {
        let old = snapshot
        if let property = old[keyPath] { return property }
        var new = old
        new[keyPath] = Property(mirror: usesObservation ? ObservationSupport.makeMirror() : nil)
        // Properties are only ever added, so an equal count means that nobody came between.
        withLock(self) { if properties.count == old.count { properties = new } }
        withExtendedLifetime(old) {}
      }
    }
  }

  private let storage = Storage()

  /// Makes a registrar for one object.
  public init() {}

  /// Reports that a property is being read.
  public func access<Subject, Member>(_ subject: Subject, keyPath: KeyPath<Subject, Member>) {
    let property = storage.property(keyPath)
    if let reader = Computation.current {
      if reader.followsModels { reader.record(property.dependency) }
    } else {
      TrackingRequirement.check("\(keyPath)")
      property.mirror?.didRead()
    }
  }

  /// Reports that a property is about to change.
  public func willSet<Subject, Member>(_ subject: Subject, keyPath: KeyPath<Subject, Member>) {
    guard let property = storage.snapshot[keyPath] else { return }
    property.mirror?.willChange()
    property.dependency.willChange(by: ThreadState.current.batchAuthor, isFromModel: true)
  }

  /// Reports that a property has changed.
  public func didSet<Subject, Member>(_ subject: Subject, keyPath: KeyPath<Subject, Member>) {
    guard let property = storage.snapshot[keyPath] else { return }
    property.dependency.didChange(by: ThreadState.current.batchAuthor, isFromModel: true)
    property.mirror?.didChange()
  }

  /// Runs `mutation` between ``willSet(_:keyPath:)`` and ``didSet(_:keyPath:)``.
  public func withMutation<Subject, Member, Result>(
    of subject: Subject, keyPath: KeyPath<Subject, Member>, _ mutation: () throws -> Result
  ) rethrows -> Result {
    willSet(subject, keyPath: keyPath)
    defer { didSet(subject, keyPath: keyPath) }
    return try mutation()
  }

  /// Runs `mutation` as ``withMutation(of:keyPath:_:)`` does, with the other methods' labels.
  public func withMutation<Subject, Member, Result>(
    _ subject: Subject, keyPath: KeyPath<Subject, Member>, _ mutation: () throws -> Result
  ) rethrows -> Result {
    try withMutation(of: subject, keyPath: keyPath, mutation)
  }
}
