/// Codes a list of Codable values. In a container it is always a bare array.
protocol ValueListCoder: AnyObject {
  /// The type of the whole list, unless that can have no keys inside.
  var keyedType: (any Codable.Type)? { get }

  func write(_ member: AnyObject, to object: inout ObjectWriter, key: NamedKey) throws
  func read(_ member: AnyObject, from object: ObjectReader, key: NamedKey) throws -> Assignment
  func open(_ member: AnyObject, at place: Place) -> any OpenList
  func edit(in record: Record) -> ListEditDescription<any Encodable>
}

/// Codes a list of containers, each as an object with its id.
protocol ContainerListCoder: AnyObject {
  func write(
    _ member: AnyObject, to array: inout any UnkeyedEncodingContainer, at place: Place,
    codecs: Codecs
  ) throws
  func read(
    _ member: AnyObject, from array: inout any UnkeyedDecodingContainer, at place: Place,
    plan: RestorePlan) throws
  func open(_ member: AnyObject, at place: Place) -> any OpenList
  func edit(in record: Record) -> ListEditDescription<any IdentifiedContainer>
  func hasRepeatedIDs(_ member: AnyObject) -> Bool
  /// Refuses an element that no restore could bring back.
  func check(_ element: AnyObject, at seat: Seat) throws
}

/// An edit, and the elements of its departures and its arrivals.
typealias ListEditDescription<Element> = (splice: Splice, old: [Element], new: [Element])

extension Record {
  fileprivate func edit<Element, Erased>(_ erase: (Element) -> Erased) -> ListEditDescription<
    Erased
  > {
    let edit = (knownObject(self) as ListRecord<Element>).result!.edit
    return (edit.splice, edit.old.map(erase), edit.new.map(erase))
  }
}

final class CoderOfValues<Element: Codable>: ValueListCoder {
  private let coding = ValueCoding<Element>.best

  var keyedType: (any Codable.Type)? { coding.isScalar ? nil : [Element].self }

  private func list(_ member: AnyObject) -> VarList<Element> { knownObject(member) }

  func write(_ member: AnyObject, to object: inout ObjectWriter, key: NamedKey) throws {
    try coding.write(all: list(member).value, to: &object, key: key)
  }

  func read(_ member: AnyObject, from object: ObjectReader, key: NamedKey) throws -> Assignment {
    let (list, elements) = (list(member), try coding.readAll(from: object, key: key))
    return { list.set(elements) }
  }

  func open(_ member: AnyObject, at place: Place) -> any OpenList {
    OpenValues(list(member), at: place, isScalar: coding.isScalar)
  }

  func edit(in record: Record) -> ListEditDescription<any Encodable> {
    record.edit { (element: Element) in element }
  }
}

final class CoderOfContainers<Element: IdentifiedContainer>: ContainerListCoder {
  let ids = ValueCoding<Element.ID>.best
  private let optional = Element.ID.self as? any AnyOptional.Type

  private func list(_ member: AnyObject) -> VarList<Element> { knownObject(member) }

  func write(
    _ member: AnyObject, to array: inout any UnkeyedEncodingContainer, at place: Place,
    codecs: Codecs
  ) throws {
    let elements = list(member).value
    var seen = Set<Element.ID>(minimumCapacity: elements.count)
    for offset in elements.indices {
      let element = elements[offset]
      let (seat, id) = (try place.seat(of: element, at: offset), element.id)
      try check(element, at: seat)
      guard seen.insert(id).inserted else { throw repeated(id, at: offset, in: place) }
      var object = array.nestedContainer(keyedBy: NamedKey.self)
      do {
        try ids.write(id, to: &object, key: Codec.idKey)
      } catch {
        throw VarContainerError(error, at: seat.idSteps, under: object.codingPath)
      }
      try codecs.writeMembers(of: element, at: seat, to: &object)
    }
  }

  func check(_ element: AnyObject, at seat: Seat) throws {
    let element: Element = knownObject(element)
    if optional?.isNil(element.id) == true {
      throw VarContainerError(at: seat.idSteps, "The id is missing.")
    }
    guard type(of: element) != Element.self else { return }
    throw VarContainerError(
      at: seat.steps,
      "This \(type(of: element)) would be restored as a \(Element.self). A saved list holds one class."
    )
  }

  func repeated(_ id: Element.ID, at offset: Int, in place: Place) -> VarContainerError {
    VarContainerError(
      at: place.steps(to: offset) + [.key(Shape.idKey)],
      "The id \("\(id)".shortened) is in this list more than once.")
  }

  func readID(from object: ObjectReader, at offset: Int, in place: Place) throws -> Element.ID {
    var steps: [Step] { place.steps(to: offset) + [.key(Shape.idKey)] }
    let id: Element.ID?
    do {
      id = try object.contains(Codec.idKey) ? ids.read(from: object, key: Codec.idKey) : nil
    } catch {
      throw VarContainerError(error, at: steps, under: object.codingPath)
    }
    guard let id, optional?.isNil(id) != true else {
      throw VarContainerError(at: steps, "The id is missing.")
    }
    return id
  }

  func read(
    _ member: AnyObject, from array: inout any UnkeyedDecodingContainer, at place: Place,
    plan: RestorePlan
  ) throws {
    let list = list(member)
    let present = list.storedElements
    let matcher = ListMatcher(self, at: place, for: plan, among: present)
    while !array.isAtEnd { try matcher.add(from: &array, at: array.currentIndex) }
    matcher.finish { elements in
      if !elements.elementsEqual(list.storedElements, by: ===) { list.set(elements) }
    }
  }

  func open(_ member: AnyObject, at place: Place) -> any OpenList {
    OpenContainers(list(member), at: place, coder: self)
  }

  func edit(in record: Record) -> ListEditDescription<any IdentifiedContainer> {
    record.edit { (element: Element) in element }
  }

  func hasRepeatedIDs(_ member: AnyObject) -> Bool { IDCensus.of(list(member)).hasRepeats }
}

extension Seat {
  var idSteps: [Step] { steps + [.key(Shape.idKey)] }
}
