/// Writes the plain pieces of the format.
struct ByteWriter {
  var bytes: [UInt8] = []

  /// Seven bits a byte, the lowest first. The top bit says that more follow.
  @inline(__always)
  mutating func write(number: some BinaryInteger) {
    if number < 0x80 { bytes.append(UInt8(number)) } else { write(long: UInt64(number)) }
  }

  private mutating func write(long number: UInt64) {
    var rest = number
    while rest > 0x7F {
      bytes.append(UInt8(truncatingIfNeeded: rest) | 0x80)
      rest >>= 7
    }
    bytes.append(UInt8(truncatingIfNeeded: rest))
  }

  mutating func write(signed: Int64) { write(number: signed.zigzag) }

  /// The lowest byte first.
  mutating func write(fixed number: UInt64, size: Int = 8) {
    withUnsafeBytes(of: number.littleEndian) {
      bytes += UnsafeRawBufferPointer(rebasing: $0[..<size])
    }
  }

  mutating func write(_ text: String) {
    write(number: text.utf8.count)
    write(contentOf: text)
  }

  private mutating func write(contentOf text: String) {
    var text = text
    text.withUTF8 { bytes += $0 }
  }

  /// Puts what was written from `start` on before the rest.
  mutating func moveToFront(from start: Int) {
    bytes.withUnsafeMutableBytes { bytes in
      withUnsafeTemporaryAllocation(byteCount: bytes.count - start, alignment: 1) { end in
        end.copyMemory(from: .init(rebasing: bytes[start...]))
        UnsafeMutableRawBufferPointer(rebasing: bytes[end.count...]).copyMemory(
          from: .init(rebasing: bytes[..<start]))
        bytes.copyMemory(from: .init(end))
      }
    }
  }

  /// A number whose lowest two bits say what it is, and what follows.
  mutating func write(_ json: JSON?) {
    switch json {
    case nil: write(number: 3 << 2 | 3)
    case .null: write(number: 3)
    case .bool(let isTrue): write(number: (isTrue ? 2 : 1) << 2 | 3)
    case .string(let text):
      write(number: text.utf8.count << 2)
      write(contentOf: text)
    case let json?:
      if case .number(let text) = json, text.utf8.count < 18, text != "-0", let number = Int64(text)
      {
        return write(number: number.zigzag << 2 | 1)
      }
      let text = json.text()
      write(number: text.count << 2 | 2)
      bytes += text
    }
  }
}

/// Reads them, and throws where there is too little or too much.
struct ByteReader {
  private let bytes: [UInt8]
  private var index: Int
  private let end: Int

  init(_ bytes: [UInt8], in range: Range<Int>) {
    (self.bytes, index, end) = (bytes, range.lowerBound, range.upperBound)
  }

  var rest: ArraySlice<UInt8> { bytes[index..<end] }
  var isAtEnd: Bool { index == end }

  @inline(__always)
  func require(_ condition: Bool, _ what: StaticString) throws(ReplicaError) {
    if !condition { throw damage(what) }
  }

  @inline(never)
  private func damage(_ what: StaticString) -> ReplicaError {
    ReplicaError(.damaged, "The data is damaged: \(what), at byte \(index).")
  }

  @inline(__always)
  mutating func byte() throws(ReplicaError) -> UInt8 {
    try require(index < end, "it ends too soon")
    index += 1
    return bytes[index - 1]
  }

  mutating func number() throws(ReplicaError) -> UInt64 {
    var (number, shift) = (UInt64(0), UInt64(0))
    while true {
      let byte = try byte()
      number |= UInt64(byte & 0x7F) &<< shift
      if byte < 0x80 { return number }
      shift += 7
      try require(shift < 64, "a number is too long")
    }
  }

  mutating func number(below limit: some BinaryInteger) throws(ReplicaError) -> Int {
    let number = try number()
    try require(number < limit, "a number is out of range")
    return Int(number)
  }

  mutating func signed() throws(ReplicaError) -> Int64 { Int64(zigzag: try number()) }

  /// How many things follow, each of which takes a byte at least.
  mutating func count(atMost limit: Int = .max) throws(ReplicaError) -> Int {
    try number(below: min(limit, end - index) + 1)
  }

  mutating func range(ofSize size: some BinaryInteger) throws(ReplicaError) -> Range<Int> {
    try require(size <= end - index, "it ends too soon")
    index += Int(size)
    return index - Int(size)..<index
  }

  mutating func bytes(_ size: some BinaryInteger) throws(ReplicaError) -> ArraySlice<UInt8> {
    bytes[try range(ofSize: size)]
  }

  mutating func fixed(size: Int = 8) throws(ReplicaError) -> UInt64 {
    var number: UInt64 = 0
    for index in try range(ofSize: size).reversed() { number = number << 8 | UInt64(bytes[index]) }
    return number
  }

  mutating func text() throws(ReplicaError) -> String { try text(ofSize: number()) }

  private mutating func text(ofSize size: UInt64) throws(ReplicaError) -> String {
    let range = try range(ofSize: size)
    return bytes.withUnsafeBufferPointer {
      String(decoding: UnsafeBufferPointer(rebasing: $0[range]), as: UTF8.self)
    }
  }

  mutating func json() throws(ReplicaError) -> JSON? {
    let head = try number()
    switch (head & 3, head >> 2) {
    case (0, let size): return .string(try text(ofSize: size))
    case (1, let number): return .number(String(Int64(zigzag: number)))
    case (2, let size):
      let json = try? JSON(parsing: Array(try bytes(size)), depthLimit: DocumentLimits.depth)
      try require(json != nil, "a value is not JSON, or is nested too deep")
      return json
    case (_, let constant):
      try require(constant < 4, "a value has no known type")
      return constant == 3 ? nil : constant == 0 ? .null : .bool(constant == 2)
    }
  }
}

extension Int64 {
  /// 0, -1, 1, -2 and so on become 0, 1, 2, 3.
  var zigzag: UInt64 { UInt64(bitPattern: self << 1 ^ self >> 63) }

  init(zigzag: UInt64) { self = Int64(zigzag >> 1) ^ -Int64(zigzag & 1) }
}

extension UInt8 {
  /// The first is the lowest bit.
  @inline(__always)
  init(
    _ a: Bool, _ b: Bool, _ c: Bool = false, _ d: Bool = false, _ e: Bool = false,
    _ f: Bool = false, _ g: Bool = false, _ h: Bool = false
  ) {
    func bit(_ isSet: Bool, _ index: UInt8) -> UInt8 { isSet ? 1 << index : 0 }
    self =
      bit(a, 0) | bit(b, 1) | bit(c, 2) | bit(d, 3) | bit(e, 4) | bit(f, 5) | bit(g, 6) | bit(h, 7)
  }

  subscript(bit: UInt8) -> Bool { self >> bit & 1 == 1 }
}
