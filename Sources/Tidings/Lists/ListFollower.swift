/// Hears every edit of a list in order, those that send nothing too, and before any handler does.
class ListFollower<Element> {
  private var pending: [ListEdit<Element>] = []
  private var isCatchingUp = false

  /// Acts on one edit. It may run user code, even code that edits the list.
  func record(_ edit: ListEdit<Element>) {}

  fileprivate final func append(_ edit: ListEdit<Element>) { pending.append(edit) }

  fileprivate final func catchUp() {
    guard !exchange(&isCatchingUp, with: true) else { return }
    // What the follower reads is no dependency of whoever made the edit.
    Reading.apart {
      while !pending.isEmpty { exchange(&pending, with: []).forEach(record) }
    }
    isCatchingUp = false
  }
}

/// The followers of one list. It holds them weakly, so they may end on any thread.
final class ListFollowers<Element> {
  private var entries: [ConfinedWeak<ListFollower<Element>>] = []

  /// Asking the array would look up its type.
  @exclusivity(unchecked) private(set) var isEmpty = true

  /// Starts `follower` with the insertion of `elements`. The caller holds messages.
  func add(_ follower: ListFollower<Element>, startingWith elements: [Element]) {
    entries.append(ConfinedWeak(follower)) { $0.object == nil }
    isEmpty = false
    follower.append(ListEdit(inserting: elements, at: 0))
    follower.catchUp()
  }

  /// Puts `edit` in line for the followers that there are now.
  func append(_ edit: ListEdit<Element>) {
    if !isEmpty { for entry in entries { entry.object?.append(edit) } }
  }

  /// Has each follower act on what is in line. The caller holds messages.
  func catchUp() {
    removeEnded()
    for entry in entries { entry.object?.catchUp() }
  }

  private func removeEnded() {
    guard entries.contains(where: { $0.object == nil }) else { return }
    entries = entries.filter { $0.object != nil }
    isEmpty = entries.isEmpty
  }
}
