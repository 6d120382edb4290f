/// Where in the user's code an observation began, and what kind of object began it. It is empty in release
/// builds.
@usableFromInline
package struct Site: Sendable {
  #if DEBUG
    @usableFromInline let file: StaticString
    @usableFromInline let line: UInt
    @usableFromInline let observer: Any.Type?

    var text: String { line == 0 ? "an observation" : "\(file):\(line)" }
  #endif

  /// A line of zero says that the place is not known.
  @inlinable @inline(__always)
  package init(_ file: StaticString, _ line: UInt, by observer: Any.Type? = nil) {
    #if DEBUG
      (self.file, self.line, self.observer) = (file, line, observer)
    #endif
  }
}

extension ObservationHandle {
  /// Call this before the observation begins.
  @inlinable @inline(__always)
  package func note(_ site: Site) {
    #if DEBUG
      place(at: site)
    #endif
  }

  @inlinable @inline(__always)
  package convenience init(at site: Site) {
    self.init()
    note(site)
  }
}
