/// Counts the ids in a list, so that a patch can find a repeated one without reading them all.
///
/// A list gets one when it is first patched, or edited under a `PatchFeed`, and keeps it.
package final class IDCensus<Element: IdentifiedContainer>: Journal {
  private var counts: [Element.ID: Int] = [:]
  private var total = 0

  package static func of(_ list: VarList<Element>) -> IDCensus {
    if let census = list.journals.first as? IDCensus { return census }
    let census = IDCensus()
    for element in list.storedElements { census.add(1, to: element.id) }
    // It goes first, so that it is up to date when the others hear of an edit.
    list.journals.insert(census, at: 0)
    return census
  }

  package var hasRepeats: Bool { total != counts.count }

  package func count(of id: Element.ID) -> Int { counts[id] ?? 0 }

  private func add(_ amount: Int, to id: Element.ID) {
    let count = count(of: id) + amount
    counts[id] = count > 0 ? count : nil
    total += amount
  }

  package var hasEnded: Bool { false }

  package func record<Same>(_ edit: ListEdit<Same>, of list: VarList<Same>, isQuiet: Bool) {
    for element in edit.old { add(-1, to: (element as! Element).id) }
    for element in edit.new { add(1, to: (element as! Element).id) }
  }
}
