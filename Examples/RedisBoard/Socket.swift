import Foundation

/// Why the server can't be reached, or has refused something.
struct RedisError: Error, CustomStringConvertible {
  let description: String

  init(_ description: String) { self.description = description }

  static var system: RedisError {
    RedisError(
      [EAGAIN, EINPROGRESS].contains(errno) ? "No answer in time" : String(cString: strerror(errno))
    )
  }
}

/// A connected socket, whose calls block for 15 seconds at most.
final class Socket: Sendable {
  #if os(Linux)
    private static let stream = Int32(SOCK_STREAM.rawValue)
  #else
    private static let stream = SOCK_STREAM
  #endif

  private let descriptor: Int32

  private init(to address: UnsafePointer<sockaddr>, size: socklen_t) throws {
    descriptor = socket(Int32(address.pointee.sa_family), Self.stream, 0)
    var patience = timeval(tv_sec: 15, tv_usec: 0)
    for option in [SO_RCVTIMEO, SO_SNDTIMEO] {
      setsockopt(descriptor, SOL_SOCKET, option, &patience, socklen_t(MemoryLayout<timeval>.size))
    }
    guard connect(descriptor, address, size) == 0 else { throw RedisError.system }
  }

  deinit { close(descriptor) }

  static func connected(toPath path: String) throws -> Socket {
    var address = sockaddr_un()
    guard path.utf8.count < MemoryLayout.size(ofValue: address.sun_path) else {
      throw RedisError("The path is too long for a socket")
    }
    address.sun_family = sa_family_t(AF_UNIX)
    withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: path.utf8) }
    return try withUnsafeBytes(of: address) {
      try Socket(
        to: $0.baseAddress!.assumingMemoryBound(to: sockaddr.self), size: socklen_t($0.count))
    }
  }

  static func connected(toHost host: String, port: Int) throws -> Socket {
    var (hints, list) = (addrinfo(), UnsafeMutablePointer<addrinfo>?.none)
    hints.ai_socktype = stream
    let status = getaddrinfo(host, String(port), &hints, &list)
    guard status == 0, var entry = list?.pointee else {
      throw RedisError(String(cString: gai_strerror(status)))
    }
    defer { freeaddrinfo(list) }
    while let next = entry.ai_next {
      if let socket = try? Socket(to: entry.ai_addr, size: entry.ai_addrlen) { return socket }
      entry = next.pointee
    }
    return try Socket(to: entry.ai_addr, size: entry.ai_addrlen)
  }

  func write(_ data: Data) throws {
    var rest = data
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes {
        send(descriptor, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL))
      }
      guard count >= 0 || errno == EINTR else { throw RedisError.system }
      rest = rest.dropFirst(max(0, count))
    }
  }

  /// Adds what has come to `buffer`.
  func read(into buffer: inout [UInt8]) throws {
    try withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 1 << 16) { space in
      let count = recv(descriptor, space.baseAddress, space.count, 0)
      if count == 0 { throw RedisError("The connection was closed") }
      guard count > 0 || errno == EINTR else { throw RedisError.system }
      buffer += space.prefix(max(0, count))
    }
  }

  /// Makes a call that is blocked on another thread throw.
  func interrupt() { shutdown(descriptor, Int32(SHUT_RDWR)) }
}
