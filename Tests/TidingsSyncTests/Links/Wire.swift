import Foundation
import TidingsSync

/// Two linked replicas, and the messages that are on their way between them.
final class Wire {
  final class End {
    fileprivate(set) var link: Replica.Link!
    /// What it has sent, and what of that the other end has yet to get.
    fileprivate(set) var sent: [Data] = []
    var queue: [Data] = []
    /// The last edit of each site that has come here over this wire.
    fileprivate var received: [UInt64: UInt64] = [:]
    /// How many parts it has sent that had come over this wire.
    fileprivate(set) var returnCount = 0

    fileprivate func send(_ data: Data) {
      sent.append(data)
      queue.append(data)
      returnCount += data.edits.count { $0.allSatisfy { received[$0.key] ?? 0 >= $0.value } }
    }
  }

  let ends = [End(), End()]

  /// `canEdit` is about the second replica.
  init(_ one: Replica, _ other: Replica, canEdit: Bool = true) {
    ends[0].link = one.link(canEdit: canEdit) { [unowned end = ends[0]] in end.send($0) }
    ends[1].link = other.link { [unowned end = ends[1]] in end.send($0) }
  }

  convenience init(
    _ one: Device<some VarContainer>, _ other: Device<some VarContainer>, canEdit: Bool = true
  ) throws {
    self.init(one.replica, other.replica, canEdit: canEdit)
    ends[0].link.start()
    try drain()
  }

  var isQuiet: Bool { ends.allSatisfy(\.queue.isEmpty) }
  var byteCount: Int { ends.flatMap(\.sent).map(\.count).reduce(0, +) }
  var messageCount: Int { ends.map(\.sent.count).reduce(0, +) }

  /// Delivers the next message of one end, if it has any.
  func deliver(from side: Int) throws {
    guard !ends[side].queue.isEmpty else { return }
    let (data, other) = (ends[side].queue.removeFirst(), ends[1 - side])
    for part in data.edits { other.received.merge(part, uniquingKeysWith: max) }
    try other.link.receive(data)
  }

  func drain() throws { try [self].drain() }
}

extension [Wire] {
  /// Delivers all messages, in turns.
  func drain() throws {
    for _ in 0..<5000 {
      if allSatisfy(\.isQuiet) { return }
      for wire in self { for side in 0..<2 { try wire.deliver(from: side) } }
    }
    throw Simulation.Failure(description: "The links never fall quiet.")
  }
}

extension Data {
  /// For each part, the last edit that it has of each site. It follows the manual's page on the format.
  var edits: [[UInt64: UInt64]] {
    guard starts(with: [0xF5, 0x54]), Fuzzer.sealed(dropLast(4).map { $0 }) == self else {
      return []
    }
    func number(_ bytes: inout Data) -> UInt64 {
      let digits = bytes.prefix(bytes.prefix { $0 >= 0x80 }.count + 1)
      bytes = bytes.dropFirst(digits.count)
      return digits.reversed().reduce(0) { $0 << 7 | UInt64($1 & 0x7F) }
    }
    var (rest, parts) = (dropFirst(7).dropLast(4), [[UInt64: UInt64]]())
    while !rest.isEmpty {
      let size = Int(number(&rest))
      var (part, edits) = (rest.prefix(size), [UInt64: UInt64]())
      rest = rest.dropFirst(size)
      for _ in 0..<number(&part) >> 1 {
        let site = part.prefix(6).reversed().reduce(0) { $0 << 8 | UInt64($1) }
        part = part.dropFirst(6)
        guard case let from = number(&part), from & 1 == 1 else { continue }
        if part.first == 0 { part = part.dropFirst(2) }
        edits[site] = from >> 1 + number(&part)
      }
      parts.append(edits)
    }
    return parts
  }
}
