import TestSupport
import Testing
import Tidings

struct FewTests {
  @Test func fewBehavesAsAnArray() {
    for seed in 0..<randomProgramCount(or: 100) {
      var (few, array, random) = (Few<Int>(), [Int](), SeededRandom(seed: seed))
      for _ in 0..<40 {
        let (value, index) = (random.below(4), random.below(array.count + 1))
        switch random.below(8) {
        case 0...2:
          few.append(value)
          array.append(value)
        case 3: #expect(few.popLast() == array.popLast())
        case 4:
          few.removeAll { $0 == value }
          array.removeAll { $0 == value }
        case 5:
          few.insert(value, at: index)
          array.insert(value, at: index)
        case _ where index < array.count:
          few.withElement(at: index) { $0 = value }
          array[index] = value
        default: (few, array) = (few.sorted(by: <), array.sorted())
        }
        var groups: [[Int]] = []
        few.forEachGroup(by: { $0 / 2 }) { groups.append(Array($1)) }
        #expect(
          groups == [0, 1].map { key in array.filter { $0 / 2 == key } }.filter { !$0.isEmpty })
        #expect(few.elementsEqual(array) && few.indices.map { few[$0] } == array)
        #expect(few.contains { $0 == value } == array.contains(value))
      }
    }
  }
}
