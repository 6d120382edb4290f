/// Runs `body`, and in debug builds reports `.untrackedRead` for each tracked property that it
/// reads outside tracking.
///
/// Use it around view code, to find reads that would not cause a redraw. It sees `@Tracked` and
/// ``TrackingRegistrar`` properties, and counts only this library's tracking as tracking.
public func requireTracking<Result>(_ body: () throws -> Result) rethrows -> Result {
  try TrackingRequirement.setting(true, body)
}

enum TrackingRequirement {
  fileprivate static func setting<Result>(_ isRequired: Bool, _ body: () throws -> Result) rethrows
    -> Result
  {
    let thread = BridgeThread.current
    let outer = exchange(&thread.state.requiresTracking, with: isRequired)
    defer { thread.state.requiresTracking = outer }
    return try body()
  }

  /// Called for a read that nothing records.
  @inline(__always)
  static func check(_ property: @autoclosure () -> String) {
    #if DEBUG
      guard BridgeThread.current.state.requiresTracking, !Reading.isMuted else { return }
      // The handler may read tracked properties too.
      setting(false) {
        Diagnostics.report(
          .untrackedRead,
          "\(property()) was read outside tracking, so its changes will go unnoticed. Read it in "
            + "withTracking, track, a Tracker or a WithTracking view.")
      }
    #endif
  }
}
