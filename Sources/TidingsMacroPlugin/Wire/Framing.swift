#if canImport(Darwin)
  import Darwin
#elseif canImport(Glibc)
  import Glibc
#else
  import Musl
#endif

/// Each message is an 8-byte little-endian length, and then that many bytes.
enum Framing {
  static func frame(_ payload: [UInt8]) -> [UInt8] {
    (0..<8).map { UInt8(truncatingIfNeeded: UInt64(payload.count) >> (8 * $0)) } + payload
  }

  /// The next payload, or nil after an empty frame or the end of input.
  ///
  /// `read` returns up to as many bytes as it is asked for, and none at the end.
  static func readFrame(from read: (Int) -> [UInt8]) -> [UInt8]? {
    func readExactly(_ count: UInt64) -> [UInt8]? {
      var bytes: [UInt8] = []
      while bytes.count < count {
        let chunk = read(Int(min(count - UInt64(bytes.count), 1 << 16)))
        if chunk.isEmpty { return nil }
        bytes += chunk
      }
      return bytes
    }
    guard let header = readExactly(8) else { return nil }
    let length = header.reversed().reduce(0) { $0 << 8 | UInt64($1) }
    return length == 0 ? nil : readExactly(length)
  }

  static func readStandardInput(upTo count: Int) -> [UInt8] {
    var bytes = [UInt8](repeating: 0, count: count)
    let received = retryingInterruptions { read(STDIN_FILENO, &bytes, count) }
    return Array(bytes.prefix(max(received, 0)))
  }

  static func writeStandardOutput(_ bytes: [UInt8]) {
    var rest = bytes[...]
    while !rest.isEmpty {
      let written = retryingInterruptions {
        rest.withUnsafeBytes { write(STDOUT_FILENO, $0.baseAddress, $0.count) }
      }
      // The compiler has gone, and the next read will end the run.
      if written <= 0 { return }
      rest = rest.dropFirst(written)
    }
  }

  private static func retryingInterruptions(_ call: () -> Int) -> Int {
    while true {
      let result = call()
      if result >= 0 || errno != EINTR { return result }
    }
  }
}
