import Observation
import TidingsBridge

/// One piece of state of each kind that a closure can follow, by number.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
final class Leaves {
  @Observable fileprivate final class Observed {
    var id = 0
  }

  /// The first two can't be read by a Derived, and have no notes. The third is `@Tracked`.
  static let firstVariable = 2
  /// A program sets these. Vars with higher numbers are the outputs of its bodies.
  static let inputCount = 6

  /// Nil as on a system without Observation, where a second registrar stands in.
  private let observed = ObservationSupport.isEnabled ? Observed() : nil
  private let standIn = Legacy()
  private let legacy = Legacy()
  @Tracked private var tracked = Item()
  private lazy var variables = [$tracked] + (3..<Self.inputCount).map { _ in Var(Item()) }

  func addOutput() { variables.append(Var(Item())) }

  subscript(leaf: Int) -> Item {
    switch leaf {
    case 0: Item(id: observed?.id ?? standIn.level)
    case 1: Item(id: legacy.level)
    default: variables[leaf - Self.firstVariable].value
    }
  }

  func set(_ leaf: Int, to item: Item) {
    switch leaf {
    case 0: if let observed { observed.id = item.id } else { standIn.level = item.id }
    case 1: legacy.level = item.id
    default: variables[leaf - Self.firstVariable] <- item
    }
  }
}
