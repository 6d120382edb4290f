import TestSupport
import Testing

@Suite struct RandomProgramTests {
  static let count = randomProgramCount(or: 600)

  @Test func libraryBehavesLikeTheReferenceModel() throws {
    var deliveries = 0
    for seed in 0..<Self.count {
      let actual = Program(seed: seed, in: LibraryWorld()).events
      let expected = Program(seed: seed, in: ReferenceWorld()).events
      for key in Set(actual.keys).union(expected.keys).sorted() {
        let (got, wanted) = (actual[key] ?? [], expected[key] ?? [])
        let agreed = zip(got, wanted).prefix {
          $0.text == $1.text && $0.authors.isSubset(of: $1.authors)
        }.count
        try #require(
          agreed == max(got.count, wanted.count),
          "Seed \(seed), event \(agreed): got \(got.dropFirst(agreed).prefix(2)), wanted \(wanted.dropFirst(agreed).prefix(2))"
        )
        deliveries += got.count { $0.authors != [""] }
      }
    }
    #expect(deliveries > Self.count * 10)
  }
}
