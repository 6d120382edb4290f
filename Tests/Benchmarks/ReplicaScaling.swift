import Foundation
import TidingsSync

private final class Item: IdentifiedContainer {
  let id: Int
  let title = Var("")
  let items = VarList<Item>()

  init(id: Int) { self.id = id }
}

private final class Outline: VarContainer {
  let items = VarList<Item>()
  let numbers = VarList<Int>()
  let notes = Var("")
  let votes = Var(0)

  var varOptions: [VarOption] { [.text(notes), .counter(votes)] }
}

private final class Peer {
  let outline = Outline()
  let replica: Replica
  private let listener = Listener()
  private(set) var deltas: [Data] = []

  init(items: Int = 0, opening other: Peer? = nil) {
    outline.items <- (0..<items).map(Item.init)
    replica = try! Replica(outline, document: "outline", as: "peer")
    if let other { try! replica.merge(other.replica.data()) }
    listener.observe(replica) { [unowned self] in deltas.append($0.data) }
  }

  func pull(from other: Peer) { try! replica.merge(other.replica.data(since: replica.version)) }
}

/// Each row has the whole story: making two replicas, the edits, and merging them.
func benchmarkReplicaScaling() async {
  typealias Story = (_ size: Int, _ ann: Peer, _ bob: Peer) -> Void
  func retitle(_ peer: Peer, _ text: String) {
    for item in peer.outline.items.value { item.title <- text }
  }
  func deliver(_ ann: Peer, _ bob: Peer) {
    for delta in ann.deltas { try! bob.replica.merge(delta) }
  }
  let stories: KeyValuePairs<String, Story> = [
    "appending, a delta each": { size, ann, bob in
      for id in size..<2 * size { ann.outline.items.append(Item(id: id)) }
      deliver(ann, bob)
    },
    "the same for plain values": { size, ann, bob in
      for number in 0..<size { ann.outline.numbers.append(number) }
      deliver(ann, bob)
    },
    "typing, a delta each": { size, ann, bob in
      let notes = ann.outline.notes
      for _ in 0..<size { notes.replaceSubrange(notes.value.endIndex..., with: "a") }
      deliver(ann, bob)
    },
    "typing backwards on both sides": { size, ann, bob in
      for notes in [ann, bob].map(\.outline.notes) {
        for _ in 0..<size { notes.replaceSubrange(..<notes.value.startIndex, with: "a") }
      }
      bob.pull(from: ann)
    },
    "deltas that come in reverse": { size, ann, bob in
      for count in 1...size { ann.outline.votes <- count }
      for delta in ann.deltas.reversed() { try! bob.replica.merge(delta) }
    },
    "reversing a list on both sides": { _, ann, bob in
      for items in [ann, bob].map(\.outline.items) { items <- items.value.reversed() }
      bob.pull(from: ann)
    },
    "moving all into one that is removed": { _, ann, bob in
      let items = ann.outline.items.value
      withBatch {
        ann.outline.items <- [items[0]]
        items[0].items <- Array(items[1...])
      }
      bob.outline.items.remove(at: 0)
      bob.pull(from: ann)
      sink.pointee &+= bob.replica.conflicts.count
    },
    "removing all, and emptying the trash": { _, ann, bob in
      ann.outline.items.removeAll()
      ann.replica.emptyTrash()
      deliver(ann, bob)
    },
    "a conflict for each, all dismissed": { _, ann, bob in
      retitle(ann, "ann")
      retitle(bob, "bob")
      bob.pull(from: ann)
      for conflict in bob.replica.conflicts.value { bob.replica.dismiss(conflict) }
    },
  ]
  row("ten times the work", "2,000", "20,000", "ratio")
  for (name, story) in stories {
    await compare(name, sizes: [2000, 20_000]) { size in
      {
        let ann = Peer(items: size)
        story(size, ann, Peer(opening: ann))
      }
    }
  }
  print()
  row("one title after launches that each edit", "delta", "catch-up", "data()")
  var last = Peer(items: 100)
  for launch in 1...1000 {
    let (earlier, next) = (last, Peer(opening: last))
    last = next
    for _ in 0..<2 {
      next.outline.items[launch % 100].title <- "Title \(next.deltas.count)\(launch)"
    }
    guard launch == 10 || launch == 1000 else { continue }
    let sizes = [
      next.deltas[1], next.replica.data(since: earlier.replica.version), next.replica.data(),
    ]
    row("\(launch)", "\(sizes[0].count) B", "\(sizes[1].count) B", "\(sizes[2].count) B")
  }
}
