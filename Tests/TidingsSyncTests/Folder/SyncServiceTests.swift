import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

/// Carries files between the folders "0", "1" and "2" as badly as a sync service may.
private final class SyncService {
  private enum Errand {
    case deliver(String, Data)
    case delete(String)
  }

  private let scratch: Scratch
  private var random: SeededRandom
  /// What it has last seen in, or done to, each folder.
  private var known: [[String: Data]] = [[:], [:], [:]]
  private var errands: [(folder: Int, errand: Errand)] = []
  private var deleted: [(name: String, data: Data)] = []
  private(set) var deletionCount = 0

  init(in scratch: Scratch, seed: Int) throws {
    (self.scratch, random) = (scratch, SeededRandom(seed: seed))
    for folder in 0..<3 { try scratch.makeFolder("\(folder)") }
  }

  private func scan() {
    for folder in 0..<3 {
      let (names, others) = (scratch.names(in: "\(folder)"), (0..<3).filter { $0 != folder })
      for name in names where known[folder][name] == nil {
        let data = scratch.data("\(folder)/\(name)")!
        known[folder][name] = data
        errands += others.map { ($0, .deliver(name, data)) }
      }
      for (name, data) in known[folder].sorted(by: { $0.key < $1.key }) where !names.contains(name)
      {
        known[folder][name] = nil
        deleted.append((name, data))
        deletionCount += 1
        errands += others.map { ($0, .delete(name)) }
      }
    }
  }

  /// Runs some errands, in any order. It says whether there were any.
  @discardableResult
  func run(_ count: Int = .max, isFaulty: Bool) throws -> Bool {
    scan()
    let hadErrands = !errands.isEmpty
    for _ in 0..<min(count, errands.count) {
      let (folder, errand) = errands.remove(at: random.below(errands.count))
      guard case .deliver(var name, let data) = errand else {
        guard case .delete(let name) = errand, known[folder].removeValue(forKey: name) != nil else {
          continue
        }
        try scratch.delete("\(folder)/\(name)")
        continue
      }
      var written = data
      switch isFaulty ? random.below(12) : 12 {
      case 0, 1:
        // A file that is there already is replaced in one step, as every service does.
        if known[folder][name] == nil { written = data.prefix(random.below(data.count)) }
        errands.append((folder, errand))
      case 2: errands.append((folder, errand))
      case 3: name = name.dropLast(8) + ".sync-conflict-\(folder).tidings"
      case 4: name = name.dropLast(8) + " (conflicted copy).tidings"
      case 5:
        errands += deleted.randomElement(using: &random).map { [(folder, .deliver($0, $1))] } ?? []
      default: break
      }
      try scratch.write(written, to: "\(folder)/\(name)")
      known[folder][name] = data
    }
    return hadErrands
  }
}

@MainActor struct SyncServiceTests {
  @Test func threeFoldersEndEqualWithEveryEdit() async throws {
    for seed in 0..<randomProgramCount(or: 4) { try await run(seed: seed) }
  }

  /// A replica that gets every delta at once is what all must end as, so no edit can go missing.
  private func run(seed: Int) async throws {
    let scratch = try Scratch()
    let (service, witness, wire) = (
      try SyncService(in: scratch, seed: seed), try Device("all", Board()), Receiver()
    )
    var (random, launches) = (SeededRandom(seed: seed), 0)
    func launch(_ folder: Int) throws -> (station: Station, editor: RandomEditor) {
      launches += 1
      let station = try Station(
        "device \(folder)", in: scratch, "\(folder)", board: seed % 2 == 0 ? Board() : .large())
      try witness.replica.merge(station.replica.data())
      wire.observe(station.replica) { try! witness.replica.merge($0.data) }
      return (
        station,
        RandomEditor(of: station.board, seed: random.below(1 << 30), firstID: launches * 10_000)
      )
    }
    var devices = try (0..<3).map { Optional(try launch($0)) }
    for _ in 0..<250 {
      let folder = random.below(3)
      switch random.below(20) {
      case 0:
        devices[folder] = nil
        try service.run(random.below(20), isFaulty: true)
        devices[folder] = try launch(folder)
      case 1...5: try service.run(random.below(12), isFaulty: true)
      default:
        devices[folder]?.editor.act()
        if random.below(40) == 0 { devices[folder]?.station.replica.emptyTrash() }
        await devices[folder]?.station.folder.tick()
      }
    }
    // Half of the runs end with every device off, so that nobody can make up for a file that was wrongly deleted.
    if seed % 4 < 2 { devices = [] }
    var rounds = 0
    repeat {
      for device in devices { try await device?.station.folder.flush() }
      rounds += 1
    } while try service.run(isFaulty: false) && rounds < 10
    #expect(rounds < 10 && service.deletionCount > 0, "seed \(seed)")
    let readers = try (0..<3).map { try Station("reader", in: scratch, "\($0)") }
    for station in readers + devices.compactMap({ $0?.station }) {
      #expect(station.json == witness.json && !station.replica.isWaiting, "seed \(seed)")
      #expect(
        station.replica.conflicts.value.map(\.description) == witness.conflictTexts, "seed \(seed)")
    }
    extendLifetime(wire)
  }
}
