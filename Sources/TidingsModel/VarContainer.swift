/// A class whose Vars make up a model, which can be saved, restored in place and observed as a whole.
///
/// ```swift
/// final class Settings: VarContainer {
///   let volume = Var(5)
///   @ObservableVar var theme = "light"
/// }
/// ```
///
/// Its members are its stored `Var`, `VarList`, `@ObservableVar` and `@Tracked` properties and its
/// nested containers, inherited ones too. Plain properties are ignored. It needs no `Codable`.
public protocol VarContainer: AnyObject {
  /// Says how members are treated: their keys, and which are left out or are special. There are none by default.
  ///
  /// Swift finds it in the class that declares the conformance. For a subclass to have options, declare
  /// it there too, and override it.
  var varOptions: [VarOption] { get }
}

extension VarContainer {
  /// No options.
  public var varOptions: [VarOption] { [] }
}

/// A container that can be an element of a model's `VarList`.
///
/// ```swift
/// final class Card: IdentifiedContainer {
///   let id: Int
///   let title = Var("")
///   init(id: Int) { self.id = id }
/// }
/// ```
///
/// Its `id` must never change, and must be unique within a list. A main-actor class conforms with
/// `@MainActor IdentifiedContainer`.
public protocol IdentifiedContainer: VarContainer, Identifiable where ID: Codable {
  /// Makes an element with this id, whose Vars a restore or a patch then sets.
  init(id: ID)
}
