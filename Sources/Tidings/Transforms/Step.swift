/// The logic of one transform. The source form and the observation form both run it.
@usableFromInline
struct Step<Input, Output> {
  /// Given the handler for the step's output, returns the handler for its input.
  @usableFromInline let connect: (_ next: @escaping Handler<Output>) -> Handler<Input>

  @inlinable @inline(__always)
  init(connect: @escaping (_ next: @escaping Handler<Output>) -> Handler<Input>) {
    self.connect = connect
  }

  @inlinable @inline(__always)
  static func map(_ transform: @escaping (Input) -> Output) -> Step {
    Step { next in { message, author in next(transform(message), author) } }
  }
}

// A filter's name is for traces, and so only debug builds keep it.

extension Step where Input == Output {
  @inlinable @inline(__always)
  static func filter(_ keep: @escaping (Input) -> Bool, named name: StaticString) -> Step {
    Step { next in
      { message, author in
        #if DEBUG
          if Tracer.passes(keep(message), name) { next(message, author) }
        #else
          if keep(message) { next(message, author) }
        #endif
      }
    }
  }

  @inlinable @inline(__always)
  static func filterAuthor(_ keep: @escaping (AnyAuthor) -> Bool, named name: StaticString) -> Step
  {
    Step { next in
      { message, author in
        #if DEBUG
          if Tracer.passes(keep(author), name) { next(message, author) }
        #else
          if keep(author) { next(message, author) }
        #endif
      }
    }
  }
}

extension Step where Input == Output? {
  @inlinable @inline(__always)
  static func unwrap(named name: StaticString) -> Step {
    Step { next in
      { message, author in
        #if DEBUG
          _ = Tracer.passes(message != nil, name)
        #endif
        if let message { next(message, author) }
      }
    }
  }
}

/// The tests behind the named filters.
enum Predicates {
  static func isFrom(_ author: AnyAuthor?) -> (AnyAuthor) -> Bool { WeakAuthor(author).matches }

  static func isNotFrom(_ author: AnyAuthor?) -> (AnyAuthor) -> Bool {
    let author = WeakAuthor(author)
    return { !author.matches($0) }
  }

  /// Remembers the last message, so each use needs a test of its own.
  static func differsFromPrevious<Message: Equatable>() -> (Message) -> Bool {
    var previous: Message?
    return { message in exchange(&previous, with: message) != .some(message) }
  }
}
