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

  private init(on member: AnyObject, anchor: EditLog.Anchor) {
    (self.member, self.anchor) = (ObjectIdentifier(member), anchor)
  }

  /// Has `log` hear `member` at one more place.
  static func add(to member: any Journalled, at place: Place, seating: Seating?, for log: EditLog) {
    let journals = member.journals
    var tap = journals.lazy.compactMap { $0 as? Tap }.first { $0.anchor === log.anchor }
    if tap == nil {
      tap = Tap(on: member, anchor: log.anchor)
      member.journals = journals.filter { !$0.hasEnded } + [tap!]
    }
    tap?.add(Site(place: place, seating: seating), in: log)
  }

  private func add(_ site: Site, in log: EditLog) {
    if sites.count == sites.capacity && !sites.isEmpty {
      dropPastSites(in: log)
      // Room to spare keeps the sweeps rare.
      sites.reserveCapacity(sites.count * 2)
    }
    sites.append(site)
  }

  /// An element is heard until the action that removed it ends (M1).
  private func dropPastSites(in log: EditLog) {
    let number = log.actionNumber
    sites.removeAll { $0.place.seat.ancestry.contains { $0.departure ?? .max < number } }
  }

  var hasEnded: Bool {
    guard let log = anchor.log else { return true }
    dropPastSites(in: log)
    return sites.isEmpty
  }

  private var presentPlaces: [Place] { sites.map(\.place).filter(\.seat.isPresent) }

  func record<Value>(_ update: Update<Value>, of variable: Variable<Value>) {
    guard let log = anchor.log, log.beginEdit() else { return }
    if let open = log.openRecord(of: member) {
      return (knownObject(open) as VarRecord<Value>).new = .some(update.new)
    }
    let places = presentPlaces
    let record = VarRecord(update, of: variable, at: places.first ?? sites[sites.count - 1].place)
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
        record = ListRecord(of: list, at: places.first ?? sites[sites.count - 1].place)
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
