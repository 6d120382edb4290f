import Foundation
import TestSupport
import Testing
import TidingsSync

struct SimulationTests {
  @Test(arguments: 0..<2) func replicasConvergeAndLoseNothing(half: Int) {
    var failures = 0
    let first = Int(ProcessInfo.processInfo.environment["TIDINGS_SEED"] ?? "") ?? 0
    for seed in stride(from: first + half, to: first + randomProgramCount(or: 200), by: 2)
    where failures < 3 {
      let reports = diagnosticTexts {
        do { try Simulation(seed: seed).run() } catch {
          failures += 1
          Issue.record("Seed \(seed): \(error)")
        }
      }
      #expect(
        reports.filter { !$0.contains("this version of the app can't show") } == [], "Seed \(seed)")
    }
  }
}
