/// A stored property of a class.
///
/// `Mirror` can't name a property without reading it, which is slow, and traps if it is an `unowned`
/// reference to something dead. So this asks the runtime functions that `Mirror` is made of.
struct StoredProperty {
  /// As it was declared, without the marks that wrappers, `lazy` and `@Observable` add.
  private(set) var name: String
  /// As it was declared. Where only `Mirror` can tell, that is unknown but for a wrapper, and this is `Any`.
  let type: Any.Type
  /// False if it is `weak` or `unowned`.
  let isStrong: Bool
  /// Whether it is declared with `var`, and is no wrapper's storage. `Mirror` can't tell, and then this is false.
  private(set) var isReplaceable = false
  /// Whether `@Observable` tracks it.
  private(set) var isObserved = false
  /// How many superclasses up it is declared, and its position there.
  private let position: (level: Int, index: Int)
  /// Invariant: if set, each instance of the class has a value of exactly `type` at this many bytes.
  private let offset: Int?

  /// The properties of the class of `object`, a superclass's first.
  static func all(of object: AnyObject) -> [StoredProperty] {
    var all: [StoredProperty] = []
    for (level, mirror) in mirrors(of: object).enumerated().reversed() {
      let own = (0..<mirror.children.count).map { index in
        StoredProperty(of: object, at: (level, index), number: all.count + index)
      }
      let registrar = "_$observationRegistrar"
      let isObservable = own.contains { $0.name == registrar }
      all += own.map { $0.renamed(isObservable: isObservable && $0.name != registrar) }
    }
    return all
  }

  private init(of object: AnyObject, at position: (level: Int, index: Int), number: Int) {
    self.position = position
    guard #available(iOS 15, macOS 12, tvOS 15, watchOS 8, *) else {
      let child = Self.child(of: object, at: position)
      let found = Swift.type(of: child.value)
      (name, isStrong, offset) = (child.label ?? "", true, nil)
      type = Self.isWrapper(found) ? found : Any.self
      return
    }
    var facts = FieldFacts()
    type = fieldType(Swift.type(of: object), number, &facts)
    (name, isStrong) = (facts.name.map { String(cString: $0) } ?? "", facts.isStrong)
    facts.free?(facts.name)
    isReplaceable = facts.isVar && !Self.isWrapper(type)
    offset = isStrong ? fieldOffset(Swift.type(of: object), number) : nil
  }

  private func renamed(isObservable: Bool) -> StoredProperty {
    let lazyPrefix = "$__lazy_storage_$_"
    let isMarked = name.hasPrefix("_") && (Self.isWrapper(type) || isObservable)
    var copy = self
    copy.name.removeFirst(name.hasPrefix(lazyPrefix) ? lazyPrefix.count : isMarked ? 1 : 0)
    copy.isObserved = isMarked && isObservable
    return copy
  }

  private static func isWrapper(_ type: Any.Type) -> Bool {
    type is any VariableStorage.Type && !(type is AnyClass)
  }

  private static func mirrors(of object: AnyObject) -> [Mirror] {
    Array(sequence(first: Mirror(reflecting: object), next: \.superclassMirror))
  }

  private static func child(of object: AnyObject, at position: (level: Int, index: Int))
    -> Mirror.Child
  {
    mirrors(of: object)[position.level].children.dropFirst(position.index).first!
  }

  // In these two, `object` must be of the class that the property was found in.

  func value(in object: AnyObject) -> Any {
    guard offset != nil else { return Self.child(of: object, at: position).value }
    func open<Value>(_ type: Value.Type) -> Any { reader(as: type)(object) }
    return _openExistential(type, do: open)
  }

  /// A function that reads the property, whose value is known to be a `Value`.
  func reader<Value>(as known: Value.Type) -> (_ object: AnyObject) -> Value {
    guard let offset, known == type else { return { value(in: $0) as! Value } }
    return { object in
      defer { extendLifetime(object) }
      return Unmanaged.passUnretained(object).toOpaque().load(fromByteOffset: offset, as: known)
    }
  }
}

/// Laid out as the runtime expects.
private struct FieldFacts {
  var name: UnsafePointer<CChar>?
  var free: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
  var isStrong = false
  var isVar = false
}

@_weakLinked @_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func fieldType(_ type: Any.Type, _ number: Int, _ facts: UnsafeMutablePointer<FieldFacts>)
  -> Any.Type

@_weakLinked @_silgen_name("swift_reflectionMirror_recursiveChildOffset")
private func fieldOffset(_ type: Any.Type, _ number: Int) -> Int
