/// CRC-32, as zlib has it.
enum Checksum {
  /// Row n has what a byte adds to the sum when n more follow, so that four bytes are taken at once.
  private static let table: [UInt32] = (0..<1024 as Range<UInt32>).map { entry in
    (0..<8 * (entry >> 8 + 1)).reduce(entry & 0xFF) { sum, _ in sum >> 1 ^ (sum & 1) * 0xEDB8_8320 }
  }

  static func of(_ bytes: ArraySlice<UInt8>) -> UInt64 {
    let table = table
    func entry(_ row: Int, _ byte: UInt32) -> UInt32 { table[row << 8 | Int(byte & 0xFF)] }
    return bytes.withUnsafeBytes { bytes in
      var sum = ~UInt32(0)
      for word in 0..<bytes.count / 4 {
        sum ^= UInt32(littleEndian: bytes.loadUnaligned(fromByteOffset: 4 * word, as: UInt32.self))
        sum = entry(3, sum) ^ entry(2, sum >> 8) ^ entry(1, sum >> 16) ^ entry(0, sum >> 24)
      }
      for byte in bytes[(bytes.count & ~3)...] { sum = entry(0, sum ^ UInt32(byte)) ^ sum >> 8 }
      return UInt64(~sum)
    }
  }
}
