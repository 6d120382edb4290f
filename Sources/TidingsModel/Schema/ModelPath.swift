/// The way to a place in a model or in its document. It names that place in an error, and it keeps a walk
/// from going round in circles or too deep.
package final class ModelPath {
  /// JSON parsers refuse deeper documents, and a file must never be saved that can't be opened.
  package static var maximumDepth: Int { 128 }

  private let parent: ModelPath?
  private let key: PathKey?
  private let container: ObjectIdentifier?
  /// How many containers have been entered, and how many keys and offsets passed.
  package let depth: Int
  package let length: Int

  /// A path with no keys, for the root or for something that lies inside `depth` containers.
  package init(depth: Int = 0) {
    (parent, key, container, self.depth, length) = (nil, nil, nil, depth, 2 * depth)
  }

  private init(_ parent: ModelPath, key: PathKey? = nil, container: ObjectIdentifier? = nil) {
    (self.parent, self.key, self.container) = (parent, key, container)
    (depth, length) = (parent.depth + (key == nil ? 1 : 0), parent.length + (key == nil ? 0 : 1))
  }

  package subscript(key: PathKey) -> ModelPath { ModelPath(self, key: key) }
  package subscript(key: String) -> ModelPath { self[.key(key)] }
  package subscript(offset: Int) -> ModelPath { self[.offset(offset)] }

  package var keys: [PathKey] { sequence(first: self, next: \.parent).compactMap(\.key).reversed() }

  /// The same place, from inside the container that is there.
  package func entering(_ object: AnyObject) throws -> ModelPath {
    if isInside(ObjectIdentifier(object)) {
      throw error(
        "This container contains itself. Refer back to it by its id, or make the reference transient."
      )
    }
    if depth > Self.maximumDepth { throw error(Self.tooDeep.reason) }
    if stackLacksRoom() { throw error(tooDeepForStack) }
    return ModelPath(self, container: ObjectIdentifier(object))
  }

  private func isInside(_ object: ObjectIdentifier) -> Bool {
    container == object || parent?.isInside(object) == true
  }

  static var tooDeep: VarContainerError {
    .init(at: [], "Containers are nested over \(maximumDepth) deep.")
  }

  package func error(_ reason: String) -> VarContainerError { VarContainerError(at: keys, reason) }
}

extension [PathKey] {
  /// Such as `author.tags[2]`.
  package var dotted: String {
    reduce(into: "") { text, key in
      text += key.intValue.map { "[\($0)]" } ?? (text.isEmpty ? "" : ".") + key.stringValue
    }
  }
}
