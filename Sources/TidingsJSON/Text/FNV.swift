/// The 64-bit FNV-1a hash, which is the same on every device. It tells contents apart, but not forgeries.
@usableFromInline
package struct FNV {
  @usableFromInline package internal(set) var value: UInt64 = 0xCBF2_9CE4_8422_2325

  @inlinable
  package init(of bytes: [UInt8] = []) { add(bytes) }

  @inlinable
  package mutating func add(_ bytes: some Sequence<UInt8>) {
    for byte in bytes { value = (value ^ UInt64(byte)) &* 0x100_0000_01B3 }
  }
}
