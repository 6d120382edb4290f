/// Edits the model so that it shows what the document has merged.
final class Presenter {
  /// Runs edits as those of a site's author.
  typealias Credit = (_ site: Int, _ edits: () -> Void) -> Void

  let binder: Binder
  let index: ModelIndex
  var document: Document { binder.document }
  /// The objects of elements that were erased while the model had them, by number. A revival puts them back.
  var rescued: [Int: any VarContainer] = [:]
  /// The first reason why something can't be shown.
  private(set) var fault: (any Error)?

  /// The members that it has edited in this call.
  @exclusivity(unchecked) private var edited = Few<MemberState>()
  /// Objects whose members have yet to be set. The index may know those that are not new.
  @exclusivity(unchecked) var unfilled:
    [(object: any VarContainer, state: ContainerState, isNew: Bool)] = []

  /// Errors get their real paths only when they are reported.
  let path = ModelPath()

  init(for binder: Binder, _ index: ModelIndex) { (self.binder, self.index) = (binder, index) }

  func note(_ error: @autoclosure () -> any Error) { if fault == nil { fault = error() } }

  /// Shows the members that have news, and these elements' places.
  func present(_ moved: Few<ContainerState>, credit: Credit) {
    var (steps, lists) = (Steps(), [ElementListState]())
    for element in moved where element.binding.layout != nil {
      if !rescued.isEmpty && element.presence.contains(where: { $0.kind == .noted }) {
        rescued[element.number] = nil
      }
      // What was done to an element outside the model is dropped when someone else brings it back.
      guard !binder.isInside(element) && element.isInModel else { continue }
      for member in element.members where member.binding.isDetached {
        (member.needsWholeValue, member.unshownSince) = (true, member.unshownSince ?? 0)
        document.unshown.append(member)
      }
    }
    var values = Few<(site: Int, member: MemberState)>()
    for member in exchange(&document.unshown, with: Few()) {
      // Most are plain values that a Var shows already. Their objects are not touched until their turn.
      if member.shape == .value && member.binding.field?.shape == .value
        && !member.binding.isDetached
        && !member.owner.hasRivalMembers
      {
        if member.unshownSince.take() != nil && !member.owner.isErased {
          values.append((member.lastSite, member))
        }
        continue
      }
      guard let since = member.unshownSince, let object = member.owner.binding.object,
        !member.owner.isErased,
        let field = member.binding.field ?? member.owner.binding.layout?.field(for: member.key),
        isShown(member, in: field)
      else {
        member.unshownSince = nil
        continue
      }
      if member.binding.isDetached && !member.needsWholeValue && !member.owner.isInModel {
        continue
      }
      member.unshownSince = nil
      if member.binding.isDetached || member.binding.field !== field {
        member.needsWholeValue = true
      }
      guard !member.shape.holdsContainers else {
        if member.needsWholeValue { lists.append(knownObject(member)) }
        continue
      }
      plan(member, field, of: object, since: since, into: &steps)
    }
    values.forEachGroup(by: { $0.site }) { site, values in
      steps.add(by: site) { for (_, member) in values { self.showValue(member) } }
    }
    steps.run(credit)
    if !moved.isEmpty || !lists.isEmpty { rearrange(moved, andWhole: lists, credit) }
    index.log.catchUp()
    for member in exchange(&edited, with: Few()) { member.binding.isBeingShown = false }
  }

  /// Edits by site, so that each author's are one change set.
  struct Steps {
    private var all = Few<(site: Int, edit: () -> Void)>()

    mutating func add(by site: Int, _ edit: @escaping () -> Void) { all.append((site, edit)) }

    func run(_ credit: Credit) {
      if all.count == 1 { return credit(all[0].site, all[0].edit) }
      all.forEachGroup(by: { $0.site }) { site, steps in
        credit(site) { for step in steps { step.edit() } }
      }
    }
  }

  private func isShown(_ member: MemberState, in field: FieldLayout) -> Bool {
    if member.shape == field.shape && !member.owner.hasRivalMembers { return true }
    if binder.member(for: field, in: member.owner) === member { return true }
    if member.wasSet {
      note(
        binder.modelPath(to: member).error(
          "Another version of the app merges this member in another way."))
    }
    return false
  }

  /// Edits a Var or a list that may be in the model, in a way that the `EditRecorder` will pass over.
  func edit(_ member: MemberState, in source: any MemberSource, _ body: () -> Void) {
    if !exchange(&member.binding.isBeingShown, with: true) { edited.append(member) }
    index.log.withOwnEdit(of: source, body)
  }

  // MARK: Single edits

  private func plan(
    _ member: MemberState, _ field: FieldLayout, of object: any VarContainer, since: Int,
    into steps: inout Steps
  ) {
    let source = field.field.source(in: object)
    @inline(__always)
    func add(by site: Int, _ body: @escaping () -> Void) {
      steps.add(by: site) { self.edit(member, in: source, body) }
    }
    // A Var that two containers share would get each edit twice.
    if member.shape == .value || member.needsWholeValue
      || index.hasSharedMembers && index.member(of: source)?.isShared == true
    {
      return add(by: member.lastSite) { self.showWhole(member, field, in: source) }
    }
    switch member.shape {
    case .counter:
      let counter: CounterState = knownObject(member)
      let amounts = exchange(&counter.unshown, with: [:]).sorted { $0.key < $1.key }
      var count = source.anyValue as! Int
      for (site, amount) in amounts where counter.json?.integer != nil {
        count &+= Int(truncatingIfNeeded: amount)
        add(by: site) { [count] in source.setAny(count) }
      }
    case .text:
      let text: TextState = knownObject(member)
      let (due, variable) = (text.duePieces(since: since), knownObject(source) as Variable<String>)
      let lastSite = due.reduce(Int.min) { max($0, $1.site) }
      due.forEachGroup(by: { $0.site }) { site, own in
        add(by: site) {
          if own.count == 1 {
            variable.apply(text.flip(own[0].piece))
          } else {
            Edit.spliceText(text.flip(own.map(\.piece))).prepare(for: source)()
          }
          // It differs if it is bound to another text that has had the same edit, or the data was forged.
          if site == lastSite && !text.fits(variable.storedValue) {
            self.showWhole(member, field, in: source)
          }
        }
      }
    case .values:
      let list: ValueListState = knownObject(member)
      let changes = list.takeChanges { read($0, by: field.rowCodec, in: member) }
      for (site, changes) in Dictionary(grouping: changes, by: \.site) {
        add(by: site) {
          let (splice, new) = list.order!.show(changes.map(\.change), new: changes.map(\.new))
          (source as! any AnyVarList).prepareAny(splice)(new)
        }
      }
    default:
      guard let edits = takeKeyEdits(of: knownObject(member), field) else {
        return add(by: member.lastSite) { self.showWhole(member, field, in: source) }
      }
      for (site, edits) in edits { add(by: site, Edit.setKeys(edits).prepare(for: source)) }
    }
  }

  /// By site. Nil if a key has gone whose value couldn't be read, which then doesn't tell the key.
  private func takeKeyEdits(of keyed: KeyedState, _ field: FieldLayout) -> [Int: [KeyEdit]]? {
    var edits: [Int: [KeyEdit]] = [:]
    for (identity, old) in exchange(&keyed.replaced, with: [:]) {
      guard let winner = keyed.winner(of: identity), !winner.value.isSpelt(like: old) else {
        continue
      }
      let found = keys(in: winner.value ?? old!, field, of: keyed)
      if winner.value != nil {
        edits[winner.stamp.dot.site, default: []] += found ?? []
        continue
      }
      guard let found else { return nil }
      edits[winner.stamp.dot.site, default: []] += found.map { KeyEdit($0.key, $0.new, nil) }
    }
    return edits
  }

  private func keys(in part: JSON, _ field: FieldLayout, of member: MemberState) -> [KeyEdit]? {
    (read(part, by: field.codec, in: member) as? any Keyed).map {
      $0.edits(from: type(of: $0).init())
    }
  }

  private func read(_ json: JSON, by codec: Codec, in member: MemberState) -> Any? {
    do { return .some(try codec.value(from: json, at: path)) } catch {
      noteUnreadable(error, in: member)
      return nil
    }
  }

  func noteUnreadable(_ error: any Error, in member: MemberState) {
    note(binder.modelPath(to: member).error("\(error)"))
  }

  // MARK: Whole values

  private func showValue(_ member: MemberState) {
    guard let field = member.binding.field, let object = member.owner.binding.object else { return }
    let source = field.field.source(in: object)
    edit(member, in: source) { showWhole(member, field, in: source) }
  }

  /// Has the field show this member from now on.
  func attach(_ member: MemberState, to field: FieldLayout) {
    if member.owner.hasRivalMembers {
      for other in member.owner.members where other !== member && other.binding.field === field {
        other.binding = MemberBinding()
      }
    }
    (member.binding.field, member.binding.isDetached, member.binding.baseline) = (field, false, nil)
    (member.needsWholeValue, member.unshownSince) = (false, nil)

  }

  func showWhole(
    _ member: MemberState, _ field: FieldLayout, in source: any MemberSource
  ) {
    attach(member, to: field)
    switch member.shape == field.shape ? member.shape : .value {
    case .values:
      let list: ValueListState = knownObject(member)
      var unreadable: Set<Int> = []
      field.rowCodec.set(source, toRows: list.values) { offset, error in
        unreadable.insert(offset)
        noteUnreadable(error, in: member)
      }
      return list.showAll(but: unreadable)
    case .set, .dictionary:
      let keyed: KeyedState = knownObject(member)
      var value = (field.field.valueType as! any Keyed.Type).init()
      for edit in keyed.parts.flatMap({ keys(in: $0, field, of: member) ?? [] }) {
        value[part: edit.key] = edit.new
      }
      keyed.replaced = [:]
      return source.setAny(value)
    case .text: (knownObject(member) as TextState).showAll()
    case .counter: (knownObject(member) as CounterState).unshown = [:]
    default: break
    }
    guard let json = member.json else { return }
    do { try field.codec.set(source, to: json, at: path) } catch {
      noteUnreadable(error, in: member)
    }
  }
}
