#if DEBUG
  /// The name of a source, a receiver or an observation, and the ways from it to its neighbours. It keeps
  /// nothing of the user's alive, and so a trace can hold it for as long as it likes (I2).
  ///
  /// Invariant for Sendable: the facts are guarded by this object's lock. The closures in them only read.
  @usableFromInline
  package final class Label: @unchecked Sendable {
    private struct Facts {
      var type: Any.Type
      var name: String?
      var path: (() -> String)?
      var origin: (label: Label, transform: StaticString)?
      weak var branch: Label?
      var node: Node.Held?
      var observations: SourceList.Window?
      var partners: (() -> [Label])?
    }

    private var facts: Facts
    private var snapshot: Facts { withLock(self) { facts } }

    package init(_ type: Any.Type, name: String? = nil) { facts = Facts(type: type, name: name) }

    deinit { if facts.origin != nil { Teardown.release(&facts.origin) } }

    private func update(_ change: (inout Facts) -> Void) {
      // What is replaced must not die under the lock.
      let old = withLock(self) {
        defer { change(&facts) }
        return facts
      }
      extendLifetime(old)
    }

    /// The one that the user gave.
    @usableFromInline
    package var name: String? {
      get { withLock(self) { facts.name } }
      set { update { $0.name = newValue } }
    }

    var type: Any.Type { withLock(self) { facts.type } }

    /// Its name, else its path in a model, else its origin with the transforms since, else its type.
    package var text: String {
      var (facts, transforms) = (snapshot, "")
      for _ in 0..<4 {
        guard facts.name == nil, let (origin, transform) = facts.origin else { break }
        (facts, transforms) = (origin.snapshot, ".\(transform)" + transforms)
      }
      let typeName = facts.origin == nil ? Wording.name(of: facts.type) : "…"
      return Wording.cut(facts.name ?? facts.path?() ?? typeName) + transforms
    }

    /// Has a messenger or a receiver go by the type of the object that it serves.
    @usableFromInline
    func belong(to type: Any.Type) { withLock(self) { facts.type = type } }

    package func setPath(_ path: @escaping () -> String) { update { $0.path = path } }

    var origin: Label? { snapshot.origin?.label }

    func setOrigin(_ origin: Label?, through transform: StaticString) {
      update { $0.origin = origin.map { ($0, transform) } }
    }

    /// The second origin of a `merge` or a `switchMap`.
    var branch: Label? {
      get { snapshot.branch }
      set { update { $0.branch = newValue } }
    }

    /// It may have ended.
    var node: Node.Held? {
      get { snapshot.node }
      set { update { $0.node = newValue } }
    }

    var observations: SourceList.Window? {
      get { snapshot.observations }
      set { update { $0.observations = newValue } }
    }

    /// The Vars that this one is bound to. Ask only in its isolation domain.
    var partners: [Label] { snapshot.partners?() ?? [] }

    func setPartners(_ find: @escaping () -> [Label]) { update { $0.partners = find } }
  }
#endif
