/// Stands in the dependency graph for state that is kept outside of it.
package final class Signal {
  private let node = Node(.variable)

  package init() {}

  deinit { node.end() }

  /// Whether a closure is running that would follow a read.
  package static var isFollowed: Bool { Reading.recorder != nil }

  package func read() { node.recordRead() }

  /// Marks those that have read it. Call it only while a Var or list commits a change, which then settles.
  package func mark(by author: AnyAuthor?) {
    node.willChange()
    let (transaction, kind) = (
      Transaction.current, author == nil ? Change.Kind.equalValue : .variable
    )
    node.didChange(Change(kind, by: author.map(Borrowed.init), in: transaction), in: transaction)
  }
}

extension Reading {
  /// Runs `body`, and says whether it read a Var or a list. Its reads are nobody's dependencies.
  package static func findsRead(in body: () -> Void) -> Bool {
    let node = Node(.derived)
    defer { node.end() }
    node.follow(body)
    return node.vertex.firstInput != nil
  }
}
