import Foundation
import TidingsSync

private let sizes = [5_000, 50_000]

/// Runs `body` with a new folder, and deletes that afterwards.
private nonisolated(nonsending) func withFolder(_ body: (URL) async throws -> Void) async {
  let url = FileManager.default.temporaryDirectory.appendingPathComponent(
    "tidings-benchmark-\(UUID())")
  try! await body(url)
  try? FileManager.default.removeItem(at: url)
}

private func median(_ samples: [Double]) -> Double { samples.sorted()[samples.count / 2] }

private enum CardEdit: String, CaseIterable {
  case title = "a title"
  case move = "a move"
  case insertion = "an insertion and a removal"

  func make(_ number: Int, in board: ModelBoard) {
    let (cards, offset) = (board.cards, number * 7919 % board.cards.count)
    switch self {
    case .title: cards[offset].title <- "Edit \(number)"
    case .move: cards.move(from: offset, to: (offset + 100) % cards.count)
    case .insertion:
      cards.insert(.sample(1_000_000 + number), at: offset)
      cards.remove(at: (offset + 100) % cards.count)
    }
  }
}

/// An actor that adds up how long it is busy.
@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
private actor TimedActor {
  /// Invariant for Sendable: `busy` is used only on the queue.
  private final class Executor: SerialExecutor, @unchecked Sendable {
    let queue = DispatchQueue(label: "timed")
    var busy: UInt64 = 0

    func enqueue(_ job: consuming ExecutorJob) {
      let job = UnownedJob(job)
      queue.async {
        let start = DispatchTime.now().uptimeNanoseconds
        job.runSynchronously(on: self.asUnownedSerialExecutor())
        self.busy += DispatchTime.now().uptimeNanoseconds - start
      }
    }
  }

  private let executor = Executor()
  nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

  /// How long `body` holds the actor, and how long it takes in all.
  private func time(_ body: nonisolated(nonsending) () async throws -> Void) async throws -> (
    held: Double, all: Double
  ) {
    await Task.yield()
    let (busy, start) = (executor.busy, DispatchTime.now().uptimeNanoseconds)
    try await body()
    await Task.yield()
    return (Double(executor.busy - busy), Double(DispatchTime.now().uptimeNanoseconds - start))
  }

  /// For each kind of edit, the time on the actor for it and its save. Then a whole save, `jsonData()`, an opening
  /// and a restore.
  func measureSaving(size: Int, at url: URL) async throws -> [Double] {
    let board = ModelBoard(size: size)
    let file = try ModelFile(board, at: url)
    var (samples, number) = ([[Double]](repeating: [], count: CardEdit.allCases.count + 4), 0)
    for _ in 0..<9 {
      var times: [(held: Double, all: Double)] = []
      for edit in CardEdit.allCases {
        number += 1
        times.append(
          try await time {
            self.preconditionIsolated()
            edit.make(number, in: board)
            try await file.flush()
          })
      }
      let rest = [
        times[0].all, try await time { sink.pointee &+= try board.jsonData().count }.all,
        try await time { _ = try ModelFile(ModelBoard(size: 0), at: url) }.all,
        try await time { try ModelBoard(size: 0).restore(fromJSON: Data(contentsOf: url)) }.all,
      ]
      for (index, time) in (times.map(\.held) + rest).enumerated() { samples[index].append(time) }
    }
    return samples.map(median)
  }
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@MainActor func benchmarkFiles() async {
  row("an edit, against one with a feed", "cards", "feed", "file", "no actor")
  for (edit, size) in CardEdit.allCases.flatMap({ edit in sizes.map { (edit, $0) } }) {
    await withFolder { url in
      let (boards, receiver) = ((0..<3).map { _ in ModelBoard(size: size) }, Receiver())
      let feed = try ChangeFeed(boards[0])
      receiver.observe(feed) { sink.pointee &+= $0.edits.count }
      let files = [
        try ModelFile(boards[1], at: url.appendingPathComponent("actor.json")),
        try ModelFile(boards[2], at: url.appendingPathComponent("none.json"), isolation: nil),
      ]
      try await files[0].flush()
      var number = 0
      let times = await measure(
        boards.map { board in
          let work: Work = { count in
            for _ in 0..<count {
              number += 1
              edit.make(number, in: board)
            }
          }
          return (work, 2000)
        })
      row(
        edit.rawValue, "\(size)", time(times[0]), ratio(times[1], to: times[0]),
        ratio(times[2], to: times[0]))
      extendLifetime((feed, receiver, files))
    }
  }

  print()
  var columns: [[Double]] = []
  for size in sizes {
    await withFolder { url in
      columns.append(
        try await TimedActor().measureSaving(
          size: size, at: url.appendingPathComponent("board.json")))
    }
  }
  let count = CardEdit.allCases.count
  row("", "5,000 cards", "ratio", "50,000 cards", "ratio")
  let rows =
    CardEdit.allCases.enumerated().map { ("the actor, for \($1.rawValue)", $0, count + 1) }
    + [
      ("a whole save, against jsonData()", count, count + 1),
      ("opening, against a restore", count + 2, count + 3),
    ]
  for (name, index, base) in rows {
    let cells = columns.flatMap {
      [milliseconds($0[index]), String(format: "%.4fx", $0[index] / $0[base])]
    }
    row(name, cells[0], cells[1], cells[2], cells[3])
  }
}

@MainActor func benchmarkFolders() async {
  var columns: [[String]] = []
  for size in sizes {
    await withFolder { url in
      let board = ModelBoard(size: size)
      let replica = try Replica(board, document: "trip", as: "ann")
      let folder = try ReplicaFolder(replica, at: url)
      try await folder.flush()
      func files() throws -> [String: Int] {
        let names = try FileManager.default.contentsOfDirectory(atPath: url.path)
        return try Dictionary(
          uniqueKeysWithValues: names.map { ($0, try Disk.stamp(of: FilePath(url)[$0])!.size) })
      }
      var (before, written, times) = (try files(), [Double](), [Double]())
      var (mostFiles, mostBytes) = (0, 0)
      for number in 0..<10_000 {
        let start = DispatchTime.now().uptimeNanoseconds
        CardEdit.title.make(number, in: board)
        try await folder.flush()
        times.append(Double(DispatchTime.now().uptimeNanoseconds - start))
        let after = try files()
        written.append(Double(after.filter { before[$0.key] == nil }.values.reduce(0, +)))
        (before, mostFiles, mostBytes) = (
          after, max(mostFiles, after.count), max(mostBytes, after.values.reduce(0, +))
        )
      }
      let (data, total) = (replica.data(), Double(before.values.reduce(0, +)))
      func open(_ body: @escaping (Replica) throws -> Void) -> (Work, Int) {
        ({ _ in try! body(Replica(ModelBoard(size: 0), document: "trip", as: "bob")) }, 1)
      }
      let opening = await measure(
        [open { _ = try ReplicaFolder($0, at: url) }, open { try $0.merge(data) }], rounds: 5)
      columns.append([
        "\(Int(median(written))) B", "\(Int(written.reduce(0, +)) / written.count) B",
        milliseconds(median(times)),
        milliseconds(times.max()!), ratio(total, to: Double(data.count)),
        ratio(Double(mostBytes), to: Double(data.count)),
        "\(mostFiles)", ratio(opening[0], to: opening[1]),
      ])
    }
  }
  let names = [
    "an edit writes, median", "an edit writes, mean with folds", "an edit and its flush, median",
    "the slowest flush",
    "the folder at the end, against data()", "the folder at its largest", "the most files",
    "opening, against merging data()",
  ]
  row("10,000 saved titles", "5,000 cards", "50,000 cards")
  for (index, name) in names.enumerated() { row(name, columns[0][index], columns[1][index]) }
}
