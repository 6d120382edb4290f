/// Whether a file or a folder has all of its model's edits.
public enum SaveState: Equatable, Sendable {
  /// It has them all.
  case saved
  /// Some are about to be saved.
  case unsaved
  /// Something can't be saved or read. That is tried again each second.
  case failed(FileError)
}

/// Sends the ``SaveState`` of a file or a folder whenever that changes.
///
/// ```swift
/// window.observe(file.status, includingLatest: true) { state in showDot(state != .saved) }
/// ```
///
/// A `Derived` or a tracker that reads its ``value`` follows it.
public final class SaveStatus: ObservableCache {
  private let state: Variable<SaveState>

  /// The messenger that delivers the states.
  public let messenger: Messenger<SaveState>

  package init() {
    state = Var(SaveState.saved)
    messenger = state.new()
  }

  /// The present state.
  public var value: SaveState { state.value }

  /// The same as `value`.
  public var latestMessage: SaveState { value }

  func set(_ new: SaveState) { if new != state.storedValue { state.set(new, as: self) } }
}
