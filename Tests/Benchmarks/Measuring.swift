import Dispatch
import Foundation

/// Does some work `count` times. Whatever it needs is set up before it is returned.
typealias Work = nonisolated(nonsending) (_ count: Int) async -> Void

/// Where handlers put their input, so that the optimiser can't drop them.
nonisolated(unsafe) let sink: UnsafeMutablePointer<Int> = {
  let sink = UnsafeMutablePointer<Int>.allocate(capacity: 1)
  sink.initialize(to: 0)
  return sink
}()

/// The median nanoseconds per repetition of each piece of work. They take turns, so that a slow
/// spell of the machine hits all of them.
nonisolated(nonsending) func measure(_ contenders: [(work: Work, count: Int)], rounds: Int = 21)
  async -> [Double]
{
  var samples = contenders.map { _ in [Double]() }
  for round in 0...rounds {
    for (index, contender) in contenders.enumerated() {
      let start = DispatchTime.now().uptimeNanoseconds
      await contender.work(contender.count)
      let elapsed = DispatchTime.now().uptimeNanoseconds - start
      // The first round warms caches.
      if round > 0 { samples[index].append(Double(elapsed) / Double(contender.count)) }
    }
  }
  return samples.map { $0.sorted()[$0.count / 2] }
}

/// Prints one row of a Markdown table.
func row(_ cells: String...) {
  let padded = cells.enumerated().map { index, cell in
    let padding = String(repeating: " ", count: max(0, (index == 0 ? 44 : 13) - cell.count))
    return index == 0 ? cell + padding : padding + cell
  }
  print("| " + padded.joined(separator: " | ") + " |")
}

func time(_ nanoseconds: Double) -> String {
  String(format: nanoseconds < 1000 ? "%.1f ns" : "%.0f ns", nanoseconds)
}

func ratio(_ value: Double, to base: Double) -> String { String(format: "%.2fx", value / base) }

func milliseconds(_ nanoseconds: Double) -> String { String(format: "%.2f ms", nanoseconds / 1e6) }

/// Prints how long some work takes at two sizes. `prepare` sets it up, outside the measurement.
nonisolated(nonsending) func compare(
  _ name: String, sizes: [Int] = [10_000, 100_000], _ prepare: (Int) -> () -> Void
) async {
  let contenders = sizes.map { size -> (Work, Int) in
    let run = prepare(size)
    return ({ _ in run() }, 1)
  }
  let times = await measure(contenders, rounds: 9)
  row(name, milliseconds(times[0]), milliseconds(times[1]), ratio(times[1], to: times[0]))
}

/// The same numbers in every run.
struct Xorshift: RandomNumberGenerator {
  var state: UInt64 = 0x2545_F491_4F6C_DD1D

  mutating func next() -> UInt64 {
    state ^= state << 13
    state ^= state >> 7
    state ^= state << 17
    return state
  }

  mutating func below(_ limit: Int) -> Int { Int(next() % UInt64(limit)) }
}
