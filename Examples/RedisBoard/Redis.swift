import Foundation

/// Where a server is: `host:port`, `redis://user:password@host:port/database`, or the path of a socket.
struct RedisAddress: CustomStringConvertible {
  /// It leaves out the password.
  let description: String
  fileprivate let connect: @Sendable () throws -> Socket
  /// What to say before anything else.
  fileprivate var preamble: [[String]] = []

  init?(_ text: String) {
    let isURL = text.contains("://")
    if !isURL && text.contains("/") {
      description = text
      connect = { try Socket.connected(toPath: text) }
      return
    }
    guard let url = URL(string: isURL ? text : "redis://" + text), url.scheme == "redis",
      let host = url.host, case let port = url.port ?? 6379, 1...65535 ~= port
    else { return nil }
    description = "\(host):\(port)"
    connect = { try Socket.connected(toHost: host, port: port) }
    if let parts = URLComponents(url: url, resolvingAgainstBaseURL: false),
      let password = parts.password
    {
      preamble.append(["AUTH"] + [parts.user ?? ""].filter { !$0.isEmpty } + [password])
    }
    if url.path.count > 1 { preamble.append(["SELECT", String(url.path.dropFirst())]) }
  }
}

/// A server's answer. Text and numbers stay bytes.
enum Reply {
  case none
  case bytes(Data)
  case list([Reply])

  var bytes: Data? { if case .bytes(let data) = self { data } else { nil } }
  var items: [Reply] { if case .list(let items) = self { items } else { [] } }

  subscript(index: Int) -> Reply { items.indices.contains(index) ? items[index] : .none }
}

/// One connection, which speaks version 2 of the Redis protocol. Its calls block a queue of its own, and take turns.
///
/// Invariant for Sendable: only that queue touches `buffer`.
final class Redis: @unchecked Sendable {
  private let socket: Socket
  private let queue: DispatchQueue
  private var buffer: (bytes: [UInt8], start: Int) = ([], 0)

  init(at address: RedisAddress) async throws {
    queue = DispatchQueue(label: "Redis")
    socket = try await queue.perform(address.connect)
    for words in address.preamble { try await call(words) }
  }

  /// Sends a command, whose last argument may be any bytes.
  @discardableResult
  func call(_ words: [String], _ last: Data? = nil) async throws -> Reply {
    let arguments = words.map { Data($0.utf8) } + (last.map { [$0] } ?? [])
    return try await queue.perform { [self] in
      var request = Data("*\(arguments.count)\r\n".utf8)
      for argument in arguments {
        request += Data("$\(argument.count)\r\n".utf8) + argument + [13, 10]
      }
      try socket.write(request)
      defer { buffer = (Array(buffer.bytes[buffer.start...]), 0) }
      return try reply(depth: 0)
    }
  }

  func close() { socket.interrupt() }

  private func reply(depth: Int) throws -> Reply {
    var line = Data()
    while line.suffix(2) != Data([13, 10]) && line.count < 4096 { line += try take(1) }
    let text = String(decoding: line.dropFirst().dropLast(2), as: UTF8.self)
    switch (Unicode.Scalar(line[0]), Int32(text).map(Int.init)) {
    case ("+", _), (":", _): return .bytes(Data(text.utf8))
    case ("-", _): throw RedisError("The server says \(text.debugDescription)")
    case ("$", -1), ("*", -1): return .none
    case ("$", let size?) where size >= 0: return .bytes(Data(try take(size + 2).dropLast(2)))
    case ("*", let count?) where count >= 0 && depth < 8:
      var items: [Reply] = []
      while items.count < count { items.append(try reply(depth: depth + 1)) }
      return .list(items)
    default: throw RedisError("What answers there is no Redis server")
    }
  }

  private func take(_ count: Int) throws -> ArraySlice<UInt8> {
    while buffer.bytes.count < buffer.start + count { try socket.read(into: &buffer.bytes) }
    buffer.start += count
    return buffer.bytes[buffer.start - count..<buffer.start]
  }
}

extension DispatchQueue {
  fileprivate func perform<Value: Sendable>(_ work: @escaping @Sendable () throws -> Value)
    async throws -> Value
  {
    try await withCheckedThrowingContinuation { done in
      self.async { done.resume(with: Result(catching: work)) }
    }
  }
}
