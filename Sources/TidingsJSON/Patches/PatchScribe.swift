/// Makes a patch of each run of edits (J5).
///
/// Later edits shift offsets and change elements before the action ends. So it notes, as each edit is
/// made, where the member is, and the text of the elements that come.
final class PatchScribe: Scribe {
  private final class Note {
    /// For each place, the offsets of the elements that lead to it, innermost first.
    let routes: [(place: Place, offsets: [Int])]
    var arrivals: [ObjectIdentifier: [UInt8]] = [:]
    var hasRepeatedIDs = false

    init(_ places: [Place]) {
      routes = places.map { place in
        (
          place,
          place.seat.ancestry.compactMap { seat in seat.row.flatMap { $0.order.offset(of: $0.slot) }
          }
        )
      }
    }
  }

  /// Something in a run has no JSON.
  private struct Unsavable: Error {}

  private let codecs: Codecs
  private let channel: Channel
  private var coders: [ObjectIdentifier: MemberCoder] = [:]
  private var steps: [String: String] = [:]
  /// Set while replicas lack edits, with the one author of those, if there is one.
  private var debt: WeakAuthor?

  init(_ codecs: Codecs, for channel: Channel) { (self.codecs, self.channel) = (codecs, channel) }

  func didRecord(_ record: Record, at places: [Place], bringing arrivals: [Seated]) {
    let note = record.note.map(knownObject) ?? Note(places)
    record.note = note
    guard debt == nil, let place = places.first,
      case .containers(let coder) = try? coder(of: record.source, at: place)
    else { return }
    note.hasRepeatedIDs = coder.hasRepeatedIDs(record.source)
    for (element, seat) in arrivals {
      let text = try? (coder.check(element, at: seat), codecs.save(element, at: seat)).1
      note.arrivals[ObjectIdentifier(element)] = text.map(Array.init)
    }
  }

  func actionDidEnd(_ action: EditLog.Action) {
    let runs = action.runs.filter { !$0.records.isEmpty }
    for run in runs {
      guard debt == nil, let text = try? operations(for: run) else {
        owe(run.author)
        continue
      }
      if let text = text.finished { send(.init(text, replacesAll: false), like: run) }
    }
    guard let last = runs.last, let author = debt.map({ $0.object ?? action.model }) else { return }
    do {
      var text = PatchText(codecs)
      text.add(
        "replace", at: "", value: Array(try codecs.save(action.model, at: Seat(root: action.model)))
      )
      debt = nil
      send(.init(text.finished!, replacesAll: true), like: last, from: author)
    } catch {
      Diagnostics.report(
        .unsavable,
        "a PatchFeed can't send an edit. Its next patch will replace the whole document. \(error)")
    }
  }

  /// A patch for the edits of several is the model's, so that no author filter hides it (V6).
  private func owe(_ author: AnyAuthor) {
    debt = WeakAuthor(debt == nil || debt?.object === author ? author : nil)
  }

  private func send(_ patch: PatchFeed.Patch, like run: EditLog.Run, from author: AnyAuthor? = nil)
  {
    Transaction.current.sendSummary(
      patch, on: channel, from: author ?? run.author, for: run.purpose, sentAt: run.moment
    ) { self.debt = WeakAuthor(nil) }
  }

  private func operations(for run: EditLog.Run) throws -> PatchText {
    var (text, repeating) = (PatchText(codecs), Set<ObjectIdentifier>())
    for record in run.records {
      let note: Note = knownObject(record.note!)
      if note.hasRepeatedIDs {
        repeating.insert(ObjectIdentifier(record.source))
      } else if !repeating.isEmpty {
        repeating.remove(ObjectIdentifier(record.source))
      }
      for (place, offsets) in note.routes {
        try add(record, note, at: place, offsets: offsets, to: &text)
      }
    }
    guard repeating.isEmpty else { throw Unsavable() }
    return text
  }

  private func add(
    _ record: Record, _ note: Note, at place: Place, offsets: [Int], to text: inout PatchText
  )
    throws
  {
    var (path, offsets) = ("", offsets)
    for seat in place.seat.ancestry.reversed() {
      guard let above = seat.place else { continue }
      path += try step(for: above.field.key)
      guard let id = seat.row?.id else { continue }
      path += "/\(offsets.removeLast())"
      try text.testID(id, at: path + step(for: Shape.idKey))
    }
    path += try step(for: place.field.key)
    switch try coder(of: record.source, at: place) {
    case .variable(let coder):
      let (wasNil, new) = coder.change(in: record)
      guard let new else { return wasNil ? () : text.add("remove", at: path) }
      text.add(wasNil ? "add" : "replace", at: path, value: try codecs.text(of: new, at: []))
    case .values(let coder):
      let edit = coder.edit(in: record)
      try text.add(edit.splice, at: path, idStep: nil) { _ in
        nil
      } value: {
        try codecs.text(of: edit.new[$0], at: [])
      }
    case .containers(let coder):
      let edit = coder.edit(in: record)
      try text.add(edit.splice, at: path, idStep: step(for: Shape.idKey)) {
        edit.old[$0].erasedID
      } value: {
        guard let text = note.arrivals[ObjectIdentifier(edit.new[$0])] else { throw Unsavable() }
        return text
      }
    case .container:
      break
    }
  }

  private func coder(of member: AnyObject, at place: Place) throws -> MemberCoder {
    if let coder = coders[ObjectIdentifier(type(of: member))] { return coder }
    let kind = (member as? any ContainerList).map(Member.containers)
    let coder = try MemberCoder(for: kind ?? .values(member as! any Journalled), at: place)
    coders[ObjectIdentifier(type(of: member))] = coder
    return coder
  }

  private func step(for key: String) throws -> String {
    if let step = steps[key] { return step }
    let step = Pointer.step(for: try codecs.written([key])[0])
    steps[key] = step
    return step
  }
}
