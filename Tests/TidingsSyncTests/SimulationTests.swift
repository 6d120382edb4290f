import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

struct SimulationTests {
  /// No catch-up helps here, so a delta that leaves something out shows.
  @Test func deltasAloneMakeReplicasEqualInAnyOrder() throws {
    for seed in 0..<randomProgramCount(or: 40) {
      #expect(
        try diagnostics { try withSeededIdentities(seed) { try exchangeDeltas(seed: seed) } } == [])
    }
  }

  private func exchangeDeltas(seed: Int) throws {
    var random = SeededRandom(seed: seed)
    let devices = try (0..<3).map {
      try Device("device \($0)", Board(Card(1, "seed"), Card(id: 2 + $0)))
    }
    let editors = devices.enumerated().map {
      RandomEditor(of: $1.model, seed: 3 * seed + $0, firstID: 1000 * ($0 + 1))
    }
    var all: [Data] { devices.flatMap(\.deltas.messages).map(\.data) }
    for _ in 0..<30 {
      let index = random.below(3)
      editors[index].act()
      for data in all where random.below(4) == 0 {
        try devices[random.below(3)].replica.merge(data)
      }
      if random.below(15) == 0 { devices[index].replica.emptyTrash() }
    }
    for device in devices { device.look.votes <- device.look.votes.value + 1 }
    let everyone = try devices + [Device("late", Board())]
    for device in everyone {
      for data in all.shuffled(using: &random) { try device.replica.merge(data) }
    }
    #expect(
      everyone.allSatisfy {
        $0.json == devices[0].json && $0.conflicts == devices[0].conflicts
          && !$0.replica.isWaiting
      }, "Seed \(seed)")
  }

  @Test(arguments: [false, true]) func replicasConvergeAndLoseNothing(isLinked: Bool) {
    var failures = 0
    for seed in 0..<randomProgramCount(or: 100) where failures < 3 {
      let reports = diagnosticTexts {
        do { try Simulation.run(seed: seed, isLinked: isLinked) } catch {
          failures += 1
          Issue.record("Seed \(seed): \(error)")
        }
      }
      #expect(
        reports.filter { !$0.contains("this version of the app can't show") } == [], "Seed \(seed)")
    }
  }
}
