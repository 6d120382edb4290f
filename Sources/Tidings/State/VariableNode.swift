/// A Var's place in the dependency graph. Only the Var holds it, so its death is the Var's.
@usableFromInline
final class VariableNode {
  let dependency: Dependency

  @usableFromInline
  init(history: ChangeHistory) { dependency = Dependency(history: history) }

  deinit { dependency.removeDependents() }

  @usableFromInline
  func recordRead() { Computation.current?.record(dependency) }

  @usableFromInline
  func didChange(by author: AnyAuthor) { dependency.didChange(by: author) }
}
