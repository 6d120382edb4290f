import Foundation
import SampleModel
import TestSupport
import TidingsSync

/// Merges mutations of real data.
struct Fuzzer {
  private(set) var (merged, refused) = (0, 0)
  private var random: SeededRandom
  private let base: Data
  /// A saved state, a catch-up and deltas, which all follow `base`.
  private let samples: [Data]

  init(seed: Int) throws {
    random = SeededRandom(seed: seed)
    let (ann, bob) = try pair { board in
      board.look.notes <- "Pack thé bag 🙂"
      board.look.scores <- ["a": 1]
      board.cards[0].tags <- ["x", "y"]
    }
    let editors = [ann, bob].enumerated().map {
      RandomEditor(of: $1.model, seed: seed * 2 + $0, firstID: 100 + 1000 * $0)
    }
    for _ in 0..<10 { for editor in editors { editor.act() } }
    try exchange(ann, bob)
    for _ in 0..<5 { editors[1].act() }
    base = bob.replica.data()
    let (version, count) = (bob.replica.version, ann.deltas.messages.count)
    for _ in 0..<15 { editors[0].act() }
    if seed % 4 == 0 { ann.replica.emptyTrash() }
    var all = ann.deltas.messages[count]
    for delta in ann.deltas.messages[(count + 1)...] { all.merge(delta) }
    samples = [
      ann.replica.data(), ann.replica.data(since: version), all.data,
      ann.deltas.messages[count].data,
    ]
  }

  /// CRC-32, bit by bit.
  static func sealed(_ bytes: [UInt8]) -> Data {
    let sum = ~bytes.reduce(~UInt32(0)) { sum, byte in
      (0..<8).reduce(sum ^ UInt32(byte)) { sum, _ in sum >> 1 ^ (sum & 1) * 0xEDB8_8320 }
    }
    return Data(bytes + (0..<4).map { UInt8(truncatingIfNeeded: sum >> (8 * $0)) })
  }

  private mutating func mutated(_ data: Data) -> Data {
    var bytes = [UInt8](data.dropLast(4))
    for _ in 0...(random.below(3) == 0 ? random.below(6) : 0) {
      let (index, other) = (7 + random.below(bytes.count - 7), random.below(bytes.count))
      switch random.below(8) {
      case 0, 1: bytes[index] ^= 1 << random.below(8)
      case 2, 3: bytes[index] &+= [1, 255, 4, 252, 8, 248][random.below(6)]
      case 4: bytes[index] = [0, 1, 2, 3, 0x7F, 0x80, 0xFF][random.below(7)]
      case 5: bytes.insert(bytes.remove(at: index), at: max(7, min(bytes.count, other)))
      case 6:
        let count = min(1 + random.below(12), bytes.count - max(index, other))
        bytes.replaceSubrange(index..<index + count, with: bytes[other..<other + count])
      default:
        for index in index..<min(bytes.count, index + 9) { bytes[index] = 0xFF }
      }
    }
    return Self.sealed(bytes)
  }

  /// Throws if a refusal changes anything, or if a replica that has taken the data no longer works.
  mutating func run(_ count: Int) throws {
    var device = try opened()
    for _ in 0..<count {
      let sample = samples[random.below(samples.count)]
      let before = (device.json, device.replica.data())
      do {
        try device.replica.merge(mutated(sample))
      } catch let error as ReplicaError {
        refused += 1
        guard !error.description.isEmpty && before == (device.json, device.replica.data()) else {
          throw Simulation.Failure(description: "A refusal has changed the replica: \(error)")
        }
        continue
      }
      merged += 1
      let editor = RandomEditor(of: device.model, seed: random.below(.max), firstID: 1 << 40)
      for round in 0..<2 {
        _ = try device.model.json
        for conflict in device.conflicts where random.below(2) == 0 {
          if random.below(2) == 0 {
            device.replica.revive(conflict)
          } else {
            device.replica.dismiss(conflict)
          }
        }
        for _ in 0..<4 { editor.act() }
        if round == 0 { try device.replica.merge(sample) }
      }
      let copy = try Device("copy", Board())
      try copy.replica.merge(device.replica.data())
      _ = (try copy.model.json, copy.conflicts)
      device = try opened()
    }
  }

  private mutating func opened() throws -> Device<Board> {
    let device = try Device("fuzzed", Board())
    if random.below(5) > 0 { try device.replica.merge(base) }
    return device
  }
}
