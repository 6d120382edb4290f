/// Finds the layouts of containers by reflection, and keeps what it has learnt about each class.
package final class Surveyor {
  /// What holds for each instance whose properties have these types, and whose options are these.
  private final class Survey {
    let properties: [Property]
    /// Each option, with the property that it is about.
    var options: [(index: Int, effect: VarOption.Effect)] = []
    var shape: Shape?

    init(_ properties: [Property]) { self.properties = properties }

    func isTransient(_ index: Int) -> Bool {
      options.contains { option in
        if case .key = option.effect { false } else { option.index == index }
      }
    }
  }

  private var surveys: [ObjectIdentifier: Survey] = [:]
  /// Whether the model is being saved or followed, so that what is skipped goes missing.
  private let mindsSkipping: Bool

  package init(mindsSkipping: Bool) { self.mindsSkipping = mindsSkipping }

  package func layout(of container: any VarContainer, at seat: Seat) throws -> Layout {
    let (mirror, type) = (Mirror(reflecting: container), ObjectIdentifier(type(of: container)))
    var reading = surveys[type].flatMap { Reading(mirror, by: $0) }
    if reading == nil {
      if container is any CustomReflectable {
        throw VarContainerError(
          at: seat.steps,
          "\(Swift.type(of: container)) is CustomReflectable, which hides its stored properties.")
      }
      let survey = Survey(Property.all(in: mirror))
      surveys[type] = survey
      reading = Reading(mirror, by: survey)
    }
    guard let reading else {
      throw VarContainerError(at: seat.steps, "The container changed while it was being read.")
    }
    let shape = try shape(of: container, reading, at: seat)
    for (index, value) in reading.suspects
    where !reading.survey.isTransient(index) && hidesState(value) {
      let name = reading.survey.properties[index].name
      throw VarContainerError(
        at: seat.steps + [.key(name)],
        "A Var or container inside \(Swift.type(of: value)) can't be restored in place. Store it "
          + "directly or in a VarList, or leave it out with .transient(named: \"\(name)\").")
    }
    return Layout(shape: shape, members: reading.members)
  }

  /// Calls `visit` with `container` and each one inside it, those nearer the top first.
  package func walk(
    _ container: any VarContainer, at seat: Seat,
    visit: (any VarContainer, Layout, Seat) throws -> Void
  ) throws {
    var (level, next) = ([Seated(container, seat)], [Seated]())
    while !level.isEmpty {
      for (container, seat) in level {
        let layout = try layout(of: container, at: seat)
        try visit(container, layout, seat)
        for field in layout.shape.fields { next += try seat[field].children(in: layout[field]) }
      }
      level = exchange(&next, with: [])
    }
  }

  /// The Vars and lists of `container` and of its nested containers, as far as they can be found.
  func sources(of container: any VarContainer) -> [Member] {
    var (sources, due) = ([Member](), [Seated(container, Seat(root: container))])
    while let (container, seat) = due.popLast() {
      guard let layout = try? layout(of: container, at: seat) else { continue }
      for field in layout.shape.fields {
        if case .container = layout[field] {
          due += (try? seat[field].children(in: layout[field])) ?? []
        } else {
          sources.append(layout[field])
        }
      }
    }
    return sources
  }

  /// The values of one instance's properties.
  private struct Reading {
    let survey: Survey
    var members: [Member?] = []
    var suspects: [(index: Int, value: Any)] = []

    /// Nil if a value has another type than the survey found.
    init?(_ mirror: Mirror, by survey: Survey) {
      self.survey = survey
      members.reserveCapacity(survey.properties.count)
      guard read(mirror), members.count == survey.properties.count else { return nil }
    }

    private mutating func read(_ mirror: Mirror) -> Bool {
      if let above = mirror.superclassMirror, !read(above) { return false }
      let properties = survey.properties
      for (_, value) in mirror.children {
        let index = members.count
        guard index < properties.count, type(of: value) == properties[index].type else {
          return false
        }
        switch properties[index].role {
        case .member(let member), .refused(let member, _): members.append(member(value))
        case .plain: members.append(nil)
        case .suspect:
          members.append(nil)
          suspects.append((index, value))
        }
      }
      return true
    }
  }

  private func shape(of container: any VarContainer, _ reading: Reading, at seat: Seat) throws
    -> Shape
  {
    let (survey, options) = (reading.survey, container.varOptions)
    if let shape = survey.shape, options.count == survey.options.count,
      options.indices.allSatisfy({ index in
        let (known, option) = (survey.options[index], options[index])
        return option.effect == known.effect
          && (option.member == nil || option.member === reading.members[known.index]?.object)
      })
    {
      return shape
    }
    survey.shape = nil
    survey.options = try options.map {
      (try $0.index(among: survey.properties, reading.members, at: seat), $0.effect)
    }
    let shape = try Shape(
      of: survey.properties, options: survey.options, isTransient: survey.isTransient,
      isIdentified: container is any IdentifiedContainer, at: seat)
    if mindsSkipping { try shape.checkSkippedProperties(of: type(of: container), at: seat) }
    survey.shape = shape
    return shape
  }
}

extension Place {
  /// The containers that `member`, which is at this place, holds directly.
  package func children(in member: Member) throws -> [Seated] {
    switch member {
    case .values: []
    case .container(let nested): [(nested, try seat(of: nested))]
    case .containers(let list):
      try list.containers.enumerated().map { ($1, try seat(of: $1, at: $0)) }
    }
  }
}
