/// Runs `body`, and returns the observations that began inside it and are still going on.
///
/// ```swift
/// let leaks = findLeaks { _ = Editor(title: title) }
/// #expect(leaks.isEmpty, "\(leaks)")
/// ```
///
/// Make the observers inside `body`. One that is still observing afterwards is most likely held by its own
/// handler. In release builds the result is empty, and prints that the check is off.
public func findLeaks(_ body: () throws -> Void) rethrows -> Inspector.Listing {
  #if DEBUG
    let register = ObservationHandle.Register()
    defer { _ = register.close() }
    try ObservationHandle.$registers.withValue(
      ObservationHandle.registers + [register], operation: body)
    return Inspector.Listing(register.close())
  #else
    try body()
    return Inspector.Listing()
  #endif
}

/// Runs an asynchronous `body`, and returns the observations that began inside it, or in tasks that it
/// started, and are still going on.
public func findLeaks(
  isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Void
) async rethrows -> Inspector.Listing {
  #if DEBUG
    let register = ObservationHandle.Register()
    defer { _ = register.close() }
    try await ObservationHandle.$registers.withValue(
      ObservationHandle.registers + [register], operation: body, isolation: isolation)
    return Inspector.Listing(register.close())
  #else
    try await body()
    return Inspector.Listing()
  #endif
}
