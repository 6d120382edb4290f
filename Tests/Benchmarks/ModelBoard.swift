import TidingsJSON

enum Stage: String, Codable { case open, doing, done }

final class ModelCard: IdentifiedContainer {
  let id: Int
  let title = Var("")
  let priority = Var(0)
  let isDone = Var(false)
  let stage = Var(Stage.open)
  let tags = VarList<String>()
  let isSelected = Var(false)

  init(id: Int) { self.id = id }

  var varOptions: [VarOption] { [.transient(isSelected)] }

  static func sample(_ id: Int) -> ModelCard {
    let card = ModelCard(id: id)
    card.title <- "Write item \(id)"
    card.priority <- id % 1000
    card.tags <- ["work", "tag \(id % 7)"]
    return card
  }
}

final class ModelBoard: VarContainer {
  let cards: VarList<ModelCard>

  init(size: Int) { cards = VarList((0..<size).map(ModelCard.sample)) }
}
