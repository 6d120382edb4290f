// Tidings' side of race.py, which writes the work and reads the results. Usage: Race JOB WORK.json [RUNS]

import Foundation
import TidingsSync

struct Work: Decodable {
  var cards: [CardValues]?
  var edits: [[BoardEdit]]?
  var keystrokes: [Keystroke]?
  var text: String?
}

/// Seconds of processor time.
func timed(_ body: () throws -> Void) rethrows -> Double {
  func now() -> Double {
    var time = timespec()
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time)
    return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
  }
  let start = now()
  try body()
  return now() - start
}

func saved(_ cards: [CardValues]) throws -> Data {
  let device = try Device("ann")
  device.board.cards.append(contentsOf: cards.map(Card.init))
  return device.replica.data()
}

func pair(opening data: Data) throws -> [Device] {
  try ["bob", "eve"].map { try Device($0, opening: data) }
}

func open(_ work: Work, _ data: Data) throws -> [String: Double] {
  var (device, values) = (Device?.none, [CardValues]())
  let seconds = try timed {
    device = try Device("bob", opening: data)
    values = device!.values
  }
  precondition(values == work.cards && device!.values == values)
  return ["open": seconds]
}

func editOneByOne(_ work: Work, _ data: Data) throws -> [String: Double] {
  let devices = try pair(opening: data)
  devices[0].keepDeltas()
  var merged = 0
  let seconds = try work.edits!.map { edits in
    try timed {
      for edit in edits { devices[0].make(edit) }
      for delta in devices[0].deltas[merged...] { try devices[1].replica.merge(delta) }
      merged = devices[0].deltas.count
    } / Double(edits.count)
  }
  precondition(devices[0].values == devices[1].values)
  return ["title": seconds[1], "move": seconds[2]]
}

func editOffline(_ work: Work, _ data: Data) throws -> [String: Double] {
  let devices = try pair(opening: data)
  let version = devices[0].replica.version
  for (device, edits) in zip(devices, work.edits!) { edits.forEach(device.make) }
  let seconds = try timed {
    let news = devices.map { $0.replica.data(since: version) }
    for (device, data) in zip(devices, news.reversed()) { try device.replica.merge(data) }
  }
  precondition(devices[0].values == devices[1].values)
  return ["offline": seconds]
}

/// Checks that the text is right, also after a save, and returns the size of that.
func finish(_ device: Device, _ work: Work) throws -> Double {
  let data = device.replica.data()
  for device in [device, try Device("late", opening: data)] {
    precondition(device.board.text.value.utf8.elementsEqual(work.text!.utf8))
  }
  return Double(data.count)
}

func typeAlone(_ work: Work) throws -> [String: Double] {
  let (device, shown, screen) = (try Device("ann"), try Device("ann"), Receiver())
  screen.observe(shown.board.text) { _ in }
  let seconds = [device, shown].map { device in timed { work.keystrokes!.forEach(device.type) } }
  extendLifetime(screen)
  let sizes = try [device, shown].map { try finish($0, work) }
  return ["alone": seconds[0], "observed": seconds[1], "alone size": sizes[0]]
}

func typeTogether(_ work: Work) throws -> [String: Double] {
  let devices = try ["ann", "bob"].map { try Device($0) }
  for device in devices { device.keepDeltas() }
  var merged = [0, 0]
  func catchUp(_ typist: Int, to count: Int) throws {
    guard count > merged[typist] else { return }
    try withBatch {
      for delta in devices[1 - typist].deltas[merged[typist]..<count] {
        try devices[typist].replica.merge(delta)
      }
    }
    merged[typist] = count
  }
  let seconds = try timed {
    for keystroke in work.keystrokes! {
      try catchUp(keystroke.typist, to: keystroke.seen)
      devices[keystroke.typist].type(keystroke)
    }
    for typist in 0..<2 { try catchUp(typist, to: devices[1 - typist].deltas.count) }
  }
  precondition(devices[0].deltas.count + devices[1].deltas.count == work.keystrokes!.count)
  return ["together": seconds, "together size": try devices.map { try finish($0, work) }.max()!]
}

// Locks are cheaper in a process that has never had a second thread, and real ones have had one.
await withCheckedContinuation { started in Thread.detachNewThread { started.resume() } }

let arguments = CommandLine.arguments
let work = try JSONDecoder().decode(
  Work.self, from: Data(contentsOf: URL(fileURLWithPath: arguments[2])))
let data = try saved(work.cards ?? [])
let runs = try (0..<(arguments.count > 3 ? Int(arguments[3])! : 1)).map { _ in
  switch arguments[1] {
  case "open": try open(work, data)
  case "edit": try editOneByOne(work, data)
  case "offline": try editOffline(work, data)
  case "alone": try typeAlone(work)
  case "together": try typeTogether(work)
  default: fatalError("There is no such job.")
  }
}
print(String(decoding: try JSONEncoder().encode(runs), as: UTF8.self))
