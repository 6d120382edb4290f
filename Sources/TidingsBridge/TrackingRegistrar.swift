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
  /// Invariant for Sendable: nothing changes after `init`, and the node is a shared one.
  private final class Property: @unchecked Sendable {
    let keyPath: AnyKeyPath
    let node = Node(.property)
    let mirror: (any VariableMirror & Sendable)?
    #if DEBUG
      let label: Label
    #endif

    init(_ keyPath: AnyKeyPath, usesObservation: Bool) {
      self.keyPath = keyPath
      mirror = usesObservation ? ObservationSupport.makeMirror() : nil
      #if DEBUG
        label = Label(Property.self, name: "a property of \(type(of: keyPath).rootType)")
        node.setLabel(label)
      #endif
    }

    deinit { node.end() }
  }

  /// Hashing and comparing a subscript's key path run user code, which must stay outside the lock
  /// (L4). So the table goes by hash values, and hands out a bucket to search.
  ///
  /// Invariant for Sendable: `buckets` is guarded by this object's lock.
  private final class Storage: @unchecked Sendable {
    private let usesObservation = ObservationSupport.isEnabled
    private var buckets: [Int: [Property]] = [:]

    private func bucket(_ hash: Int) -> [Property] { withLock(self) { buckets[hash] ?? [] } }

    func existingProperty(_ keyPath: AnyKeyPath) -> Property? {
      bucket(keyPath.hashValue).first { $0.keyPath == keyPath }
    }

    func property(_ keyPath: AnyKeyPath) -> Property {
      let hash = keyPath.hashValue
      while true {
        let old = bucket(hash)
        if let property = old.first(where: { $0.keyPath == keyPath }) { return property }
        let new = Property(keyPath, usesObservation: usesObservation)
        let isAdded = withLock(self) {
          // Properties are only ever added, so an equal count means that nobody came between.
          guard buckets[hash]?.count ?? 0 == old.count else { return false }
          buckets[hash] = old + [new]
          return true
        }
        withExtendedLifetime(new) {}
        if isAdded { return new }
      }
    }
  }

  private let storage = Storage()

  /// Makes a registrar for one object.
  public init() {}

  /// Reports that a property is being read.
  public func access<Subject, Member>(_ subject: Subject, keyPath: KeyPath<Subject, Member>) {
    let property = storage.property(keyPath)
    defer { withExtendedLifetime(property) {} }
    if Reading.running != nil {
      property.node.recordRead()
    } else {
      TrackingRequirement.check("\(keyPath)")
      property.mirror?.didRead()
    }
  }

  /// Reports that a property is about to change.
  public func willSet<Subject, Member>(_ subject: Subject, keyPath: KeyPath<Subject, Member>) {
    guard let property = storage.existingProperty(keyPath) else { return }
    property.mirror?.willChange()
    withExtendedLifetime(property) { $0.node.willChange() }
  }

  /// Reports that a property has changed.
  public func didSet<Subject, Member>(_ subject: Subject, keyPath: KeyPath<Subject, Member>) {
    guard let property = storage.existingProperty(keyPath) else { return }
    let transaction = Transaction.current
    #if DEBUG
      let frame = Tracer.begin(.message, property.label, "changed")
      defer { frame.end() }
    #endif
    let change = Change(.model, by: transaction.defaultAuthor, in: transaction)
    withExtendedLifetime(property) { $0.node.didChange(change, in: transaction) }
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
