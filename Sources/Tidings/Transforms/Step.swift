/// The logic of one transform. The source form and the observation form both run it.
///
/// A step that remembers something is made once for each source or observation. A source connects it again to each new
/// origin.
@usableFromInline
struct Step<Input, Output> {
  /// Given the way on for the step's output, returns the way in for its input.
  @usableFromInline let connect: (_ next: Inlet<Output>) -> Inlet<Input>

  @inlinable @inline(__always)
  init(connect: @escaping (_ next: Inlet<Output>) -> Inlet<Input>) { self.connect = connect }

  /// A step whose output finishes when its input does.
  @inlinable @inline(__always)
  static func passing(_ wrap: @escaping (_ next: @escaping Handler<Output>) -> Handler<Input>)
    -> Step
  {
    Step { Inlet(receive: wrap($0.receive), finish: $0.finish) }
  }

  @inlinable @inline(__always)
  static func map(_ transform: @escaping (Input) -> Output) -> Step {
    .passing { next in { message, author in next(transform(message), author) } }
  }

  @inlinable @inline(__always)
  static func scan(in total: Box<Output>, _ combine: @escaping (Output, Input) -> Output) -> Step {
    .map { message in
      let old = total.place.state
      let new = combine(old, message)
      extendLifetime(exchange(&total.place.state, with: new))
      return new
    }
  }
}

/// `isKept`, which debug builds also tell to a trace under the transform's name.
@inlinable @inline(__always)
func passes(_ isKept: Bool, _ name: StaticString) -> Bool {
  #if DEBUG
    Tracer.passes(isKept, name)
  #else
    isKept
  #endif
}

extension Step where Input == Output {
  static var identity: Step { Step { next in next } }

  @inlinable @inline(__always)
  static func filter(_ keep: @escaping (Input) -> Bool, named name: StaticString) -> Step {
    .passing { next in
      { message, author in if passes(keep(message), name) { next(message, author) } }
    }
  }

  @inlinable @inline(__always)
  static func filterAuthor(_ keep: @escaping (AnyAuthor) -> Bool, named name: StaticString) -> Step
  {
    .passing { next in
      { message, author in if passes(keep(author), name) { next(message, author) } }
    }
  }

  /// It compares with the last message that passed, so that small steps add up.
  @inlinable @inline(__always)
  static func removeDuplicates(by areEqual: @escaping (Input, Input) -> Bool) -> Step {
    let last = Box<Input?>(nil)
    return .filter(
      { message in
        if let last = last.place.state, areEqual(last, message) { return false }
        extendLifetime(exchange(&last.place.state, with: message))
        return true
      }, named: "removeDuplicates")
  }

  @inlinable @inline(__always)
  static func dropFirst(_ count: Int) -> Step {
    checkCount(count, of: "dropFirst")
    let left = Box(count)
    return .filter({ _ in !left.countDown() }, named: "dropFirst")
  }

  @inlinable @inline(__always)
  static func prefix(_ count: Int, named name: StaticString) -> Step {
    checkCount(count, of: name)
    let left = Box(count)
    return Step { next in
      if left.place.state == 0 { next.finish() }
      return Inlet(
        receive: { message, author in
          // It counts first, since the handler may send again.
          guard passes(left.countDown(), name) else { return }
          let isLast = left.place.state == 0
          next.receive(message, author)
          if isLast { next.finish() }
        }, finish: next.finish)
    }
  }
}

extension Step where Input == Output? {
  @inlinable @inline(__always)
  static func unwrap(named name: StaticString) -> Step {
    .passing { next in
      { message, author in if passes(message != nil, name), let message { next(message, author) } }
    }
  }
}

extension Box<Int> {
  /// Takes one off, and says whether there was one to take.
  @inlinable @inline(__always)
  func countDown() -> Bool {
    guard place.state > 0 else { return false }
    place.state -= 1
    return true
  }
}

@usableFromInline
func checkCount(_ count: Int, of method: StaticString) {
  if count < 0 { fatalError("Tidings: \(method) was given the negative count \(count).") }
}

/// The tests behind the author filters.
enum Predicates {
  static func isFrom(_ author: AnyAuthor?) -> (AnyAuthor) -> Bool { WeakAuthor(author).matches }

  static func isNotFrom(_ author: AnyAuthor?) -> (AnyAuthor) -> Bool {
    let author = WeakAuthor(author)
    return { !author.matches($0) }
  }
}
