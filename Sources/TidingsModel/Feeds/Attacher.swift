/// Has a log hear containers and all that is inside them. It goes on past one that it can't describe.
struct Attacher {
  let log: EditLog
  /// A list may pass through a cycle. That hides nothing, since each container in it is heard further up.
  private let refusesCycles: Bool
  private(set) var fault: (any Error)?

  init(for log: EditLog, refusesCycles: Bool) {
    (self.log, self.refusesCycles) = (log, refusesCycles)
  }

  mutating func attach(_ containers: [Seated]) {
    var due = containers
    while let (container, seat) = due.popLast() {
      guard let layout = attempt({ [log] in try log.surveyor.layout(of: container, at: seat) })
      else { continue }
      for field in layout.shape.fields {
        let place = seat[field]
        switch layout[field] {
        case .values(let source):
          Tap.add(to: source, at: place, seating: nil, for: log)
        case .container(let nested):
          if let seat = self.seat(of: nested, in: place) { due.append((nested, seat)) }
        case .containers(let list):
          let (seating, elements) = (Seating(at: place), list.containers)
          Tap.add(to: list, at: place, seating: seating, for: log)
          let splice = Splice(inserting: elements.indices)
          due += seating.apply(splice, bringing: elements, using: &self)
        }
      }
    }
  }

  mutating func seat(of container: AnyObject, in place: Place, at offset: Int? = nil) -> Seat? {
    if !refusesCycles && place.seat.isInside(container) { return nil }
    return attempt { try place.seat(of: container, at: offset) }
  }

  private mutating func attempt<Result>(_ body: () throws -> Result) -> Result? {
    do {
      return try body()
    } catch {
      fault = fault ?? error
      return nil
    }
  }
}

/// The seats of a list's elements, at one place of the list.
final class Seating {
  private let place: Place
  private let order = RowOrder()
  /// By slot. An element that can't be heard has none.
  private var seats: [Seat?] = []

  init(at place: Place) { self.place = place }

  /// Follows an edit, whose arrivals are `elements`, and returns those that are new here.
  func apply(
    _ splice: Splice, bringing elements: [any IdentifiedContainer], using attacher: inout Attacher
  ) -> [Seated] {
    let (freed, filled) = order.apply(splice)
    let number = attacher.log.actionNumber
    for slot in freed { seats[slot].take()?.departure = number }
    var seated: [Seated] = []
    for (index, arrival) in splice.arrivals.enumerated()
    where arrival.link == nil || arrival.isReplaced {
      let (slot, element) = (filled[index], elements[index])
      if slot == seats.count { seats.append(nil) }
      let seat = attacher.seat(of: element, in: place, at: arrival.offset)
      exchange(&seats[slot], with: seat)?.departure = number
      guard let seat else { continue }
      seat.row = (element.erasedID, order, slot)
      seated.append((element, seat))
    }
    return seated
  }
}

extension IdentifiedContainer {
  package var erasedID: any Encodable { id }
}
