/// What feeds, patches and undo need of a list.
extension VarList: Journalled {
  package var journals: [any Journal] {
    get { variable.journals }
    set { variable.journals = newValue }
  }

  /// The elements, in a read that nothing follows.
  package var storedElements: [Element] { variable.storage.value }

  package var comparer: Comparer<Element> { audience.comparer }

  /// Makes the edit that `plan` gives. It is asked again if those who hear of an edit beforehand make one
  /// of their own. Returns whether the list is as that edit left it.
  package func commit(_ plan: ([Element]) -> ListEdit<Element>) -> Bool {
    var planned = revision
    let edit = perform(as: nil) { elements in
      planned = revision
      return plan(elements)
    }
    return revision == planned &+ (edit.isEmpty ? 0 : 1)
  }

  /// Makes `edit`, which is one of this list's or several merged, small, and gives its message.
  package func simplify(_ edit: inout ListEdit<Element>) -> ListChange<Element> {
    edit.simplify(by: audience.comparer)
    return ListChange(edit, by: audience.comparer)
  }
}

/// A list's elements at one moment, against which an edit is planned and made later.
package final class ListRevision<Element> {
  package let list: VarList<Element>
  package private(set) var elements: [Element]
  private let revision: UInt

  package init(of list: VarList<Element>) {
    (self.list, elements, revision) = (list, list.storedElements, list.revision)
  }

  /// Gives the list these elements, with some removed and then some inserted. Both offsets ascend.
  package func commit(removing removed: [Int], inserting new: [Element], at inserted: [Int]) {
    let variable = list.variable
    // Offsets hold only if no other edit has come between, or can while this one is announced.
    guard list.revision == revision, !variable.isMirrored, variable.node?.hasEarlyListeners != true
    else {
      elements.splice(removing: removed, inserting: new, at: inserted)
      return list.set(elements)
    }
    let splice = Splice(departures: removed, arrivals: inserted.map { .init(offset: $0) })
    let edit = ListEdit(splice, old: elements.picking(removed), new: new)
    // The list would have to copy an array that is held here too.
    elements = []
    list.perform(as: nil) { _ in edit }
  }
}
