/// The value of a `Derived` or a tracker, and the updates that it sends. It is inlinable, so that it
/// is specialised for each value type.
///
/// Its owner must `end` it, and stay alive while using it.
@usableFromInline
package struct Computed<Value> {
  @usableFromInline
  struct Values {
    /// Must stay first; see `outlet`.
    @usableFromInline var outlet = Outlet.State()
    @usableFromInline var latest: Value?
    /// What observers last heard, or started from. Nil while there are none.
    @usableFromInline var announced: Value?
    /// The last result that counted as a change. A custom equality compares with that, so that
    /// small steps add up.
    @usableFromInline var anchor: Value?
    @usableFromInline var hasChanged = false

    @inlinable
    init() {}
  }

  @usableFromInline package let node: Node
  /// The node's body holds them.
  @usableFromInline let values: Place<Values>

  @inlinable @inline(__always)
  package init(_ node: Node, equality: Equality<Value>, compute: @escaping () -> Value) {
    let box = Box(Values())
    self.node = node
    values = box.place
    node.setBody { [self] request in
      defer { withExtendedLifetime(box) {} }
      #if DEBUG
        if request == .run && node.needsAudit() { return store(node.audit(compute), equality) }
      #endif
      if request == .run { return store(compute(), equality) }
      announce(request, equality)
      return false
    }
  }

  @inlinable @inline(__always)
  package var outlet: Outlet { Outlet(of: node, at: values.firstField()) }

  /// The current value, as a dependency of whatever closure is running.
  @inlinable @inline(__always)
  package var value: Value {
    if _slowPath(!prepareForRead(node)) {
      reportCycle(at: node, in: Value.self, hasValue: values.state.latest != nil)
    }
    return values.state.latest!
  }

  /// Keeps a new result, and says whether readers must run again (V7).
  @inlinable @inline(__always)
  func store(_ new: Value, _ equality: Equality<Value>) -> Bool {
    stopRecordingReads()
    guard let old = exchange(&values.state.latest, with: new) else {
      #if DEBUG
        node.reportIfNothingWasRead(by: "Derived<\(Value.self)>")
      #endif
      if equality.isCustom { values.state.anchor = new }
      return true
    }
    defer { extendLifetime(old) }
    if _slowPath(equality.isCustom) {
      if equality.areEqual(values.state.anchor ?? old, new) { return false }
      extendLifetime(exchange(&values.state.anchor, with: new))
    } else if equality.areEqual(old, new) {
      #if DEBUG
        if !areInterchangeable(old, new) { Tracer.append(", equal, so nothing is sent") }
      #endif
      return !areInterchangeable(old, new)
    }
    values.state.hasChanged = true
    return true
  }

  @inlinable @inline(never)
  func announce(_ request: Request, _ equality: Equality<Value>) {
    outlet.announce(request) {
      values.state.announced.take()
    } takeNews: { () -> Update<Value>? in
      let isNews = exchange(&values.state.hasChanged, with: false)
      let (old, new) = (values.state.announced, values.state.latest)
      defer { withExtendedLifetime(old) {} }
      if let old, let new, isNews, !equality.areEqual(old, new) {
        values.state.announced = new
        return Update(old, new)
      }
      #if DEBUG
        if old != nil && isNews {
          Tracer.remark("equal to the value that it last sent, so nothing is sent")
        }
      #endif
      if old == nil || !equality.isCustom { values.state.announced = new }
      return nil
    }
  }
}

@usableFromInline
func prepareForRead(_ node: Node) -> Bool { node.read() }

@usableFromInline
func reportCycle(at node: Node, in type: Any.Type, hasValue: Bool) {
  #if DEBUG
    let name = node.debugNote.label?.name.map(Wording.cut) ?? "a computed \(type)"
  #else
    let name = "a computed \(type)"
  #endif
  let explanation =
    "\(name) read itself, directly or through others. Remove that read, or keep the "
    + "earlier value in a Var."
  guard hasValue else { fatalError(Diagnostic(.cycle, explanation).description) }
  Reading.apart { Diagnostics.report(.cycle, explanation) }
}
