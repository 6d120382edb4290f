import Testing
import TidingsBridge

@MainActor @Suite struct RandomGraphTests {
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func closuresOfEveryKindAgreeWithThePlainGraph() async throws {
    let count = randomProgramCount(or: 300)
    var credits = 0
    for seed in 0..<count {
      let program = await ObservationSupport.$isEnabled.withValue(seed % 2 == 0) {
        let program = GraphProgram(seed: seed)
        await program.run()
        return program
      }
      try #require(program.faults.isEmpty, "Seed \(seed)")
      credits += program.creditCount
    }
    #expect(credits > count / 2)
  }
}
