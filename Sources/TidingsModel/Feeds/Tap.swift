/// The journal that one feed has on one member, for all the places that the member has in its tree.
///
/// The member holds it, and it points only upward. So an element that leaves needs no visit: its seat
/// is marked, and each tap below finds that out when it is next used.
final class Tap: Journal {
  private struct Site {
    let place: Place
    /// For a list of containers.
    let seating: Seating?
  }

  private let anchor: EditLog.Anchor
  private let member: ObjectIdentifier
  private var sites: [Site] = []
  /// The record that a change in place will extend.
  private var changing: (any InPlaceRecord)?
  /// What a history knows of the member. While a step holds it too, the member is heard even outside
  /// the model, so that it stays true.
  var ledger: Ledger?
  /// Whether the member has ever been in two places at once.
  private(set) var hasBeenShared = false

  private init(on member: AnyObject, anchor: EditLog.Anchor) {
    (self.member, self.anchor) = (ObjectIdentifier(member), anchor)
  }

  static func of(_ member: any Journalled, for log: EditLog) -> Tap? {
    member.journals.lazy.compactMap { $0 as? Tap }.first { $0.anchor === log.anchor }
  }

  /// Has `log` hear `member` at one more place.
  static func add(to member: any Journalled, at place: Place, seating: Seating?, for log: EditLog) {
    var tap = of(member, for: log)
    if tap == nil {
      tap = Tap(on: member, anchor: log.anchor)
      member.journals = member.journals.filter { !$0.hasEnded } + [tap!]
    }
    #if DEBUG
      member.debugLabel.setPath { place.path }
    #endif
    tap?.add(Site(place: place, seating: seating), in: log)
  }

  private func add(_ site: Site, in log: EditLog) {
    if sites.count == sites.capacity && !sites.isEmpty {
      dropPastSites(in: log)
      // Room to spare keeps the sweeps rare.
      sites.reserveCapacity(sites.count * 2)
    }
    if !hasBeenShared && isPresent && site.place.seat.isPresent { hasBeenShared = true }
    sites.append(site)
  }

  /// An element is heard until the action that removed it ends (M1).
  private func dropPastSites(in log: EditLog) {
    let (number, last) = (log.actionNumber, sites.last)
    sites.removeAll { $0.place.seat.hasLeft(before: number) }
    if sites.isEmpty, let last, ledger != nil, !isKnownUniquelyReferenced(&ledger) {
      sites = [last]
    }
  }

  var hasEnded: Bool {
    guard let log = anchor.log else { return true }
    dropPastSites(in: log)
    return sites.isEmpty
  }

  var isPresent: Bool { sites.contains { $0.place.seat.isPresent } }
  var presentPlaces: [Place] { sites.map(\.place).filter(\.seat.isPresent) }

  private func hearing(among places: [Place], in log: EditLog) -> Record.Hearing {
    let place = places.first ?? sites[sites.count - 1].place
    let isOutside = places.isEmpty && place.seat.hasLeft(before: log.actionNumber)
    return Record.Hearing(tap: self, place: place, isOutside: isOutside)
  }

  /// Tells the log that the model is being restored, even if that should change nothing.
  func noteRestore() { if let log = anchor.log, isPresent, log.beginEdit() { log.beginRun() } }

  func record<Value>(_ update: Update<Value>, of variable: Variable<Value>) {
    guard let log = anchor.log, log.beginEdit() else { return }
    if let open = log.openRecord(of: member) {
      return (knownObject(open) as VarRecord<Value>).new = .some(update.new)
    }
    let places = presentPlaces
    let record = VarRecord(update, of: variable, hearing(among: places, in: log))
    log.append(record)
    log.didRecord(record, at: places)
  }

  func record<Element>(_ edit: ListEdit<Element>, of list: VarList<Element>, isQuiet: Bool) {
    guard let log = anchor.log, !isQuiet || sites[0].seating != nil else { return }
    let (places, sites) = (presentPlaces, sites)
    var record: ListRecord<Element>?
    if log.beginEdit() {
      record = log.openRecord(of: member).map(knownObject)
      if record == nil {
        let oldCount = list.storedElements.count - edit.new.count + edit.old.count
        record = ListRecord(of: list, oldCount: oldCount, hearing(among: places, in: log))
        log.append(record!)
      }
      record?.append(edit, isQuiet: isQuiet)
    }
    Reading.unheeded {
      var arrivals: [Seated] = []
      if sites[0].seating != nil {
        let elements = edit.new.map { $0 as! any IdentifiedContainer }
        for site in sites {
          var attacher = Attacher(for: log, refusesCycles: false)
          let seated = site.seating!.apply(edit.splice, bringing: elements, using: &attacher)
          if site.place.seat.isPresent { arrivals = seated }
          attacher.attach(seated)
          if let fault = attacher.fault { log.noteFault(fault) }
        }
      }
      if let record { log.didRecord(record, at: places, bringing: arrivals) }
    }
  }

  var isMerging: Bool { anchor.log?.openRecord(of: member) != nil }

  func willChangeInPlace() {
    changing = anchor.log?.openRecord(of: member) as? any InPlaceRecord
    changing?.letGoOfNewValue()
  }

  func didChangeInPlace<Value>(to value: Value) {
    if let record = changing.take() { (knownObject(record) as VarRecord<Value>).new = .some(value) }
  }
}
