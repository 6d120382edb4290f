import Foundation

/// What is around the parts of a delta or a saved state: a mark, the format, the document, and a checksum.
struct Envelope: Equatable, Sendable {
  /// What the parts are, as the second byte says.
  enum Content: UInt8 {
    case edits = 0x54
    case greeting = 0x4C
  }

  static var format: UInt8 { 1 }
  private static var mark: UInt8 { 0xF5 }
  private static var headSize: Int { 7 }

  /// For parts of several documents.
  static let mixed = Envelope(document: "\0")

  /// Four bytes that stand for its name.
  let document: UInt64

  init(document name: String) { document = JSON.string(name).identity & 0xFFFF_FFFF }

  /// Nil if `data` is in no envelope.
  static func content(of data: some RandomAccessCollection<UInt8>) -> Content? {
    data.first == mark ? data.dropFirst().first.flatMap(Content.init) : nil
  }

  func data(of parts: some Collection<[UInt8]>, as content: Content = .edits) -> Data {
    var writer = ByteWriter()
    writer.bytes.reserveCapacity(parts.reduce(Self.headSize + 4) { $0 + $1.count + 5 })
    writer.bytes.append(Self.mark)
    writer.bytes.append(content.rawValue)
    writer.bytes.append(Self.format)
    writer.write(fixed: document, size: 4)
    for part in parts {
      writer.write(number: part.count)
      writer.bytes += part
    }
    writer.write(fixed: Checksum.of(writer.bytes[...]), size: 4)
    return writer.bytes.withUnsafeBufferPointer { Data(buffer: $0) }
  }

  /// The bytes of `data`, and where its parts are in them.
  func open(_ data: Data, as content: Content = .edits) throws(ReplicaError) -> (
    bytes: [UInt8], parts: Few<Range<Int>>
  ) {
    if data.count > DocumentLimits.size {
      throw ReplicaError(.tooLarge, "The data is over \(DocumentLimits.size >> 20) MiB.")
    }
    let bytes = data.withUnsafeBytes { [UInt8]($0) }
    guard let found = Self.content(of: bytes) else {
      let hint = bytes.isEmpty ? "It is empty." : "To read JSON, restore the model from it."
      throw ReplicaError(.damaged, "The data is not a replica's. " + hint)
    }
    guard found == content else {
      throw ReplicaError(.damaged, "The data is a link's greeting. Give it to a link's receive.")
    }
    if bytes.count > 2 && bytes[2] > Self.format {
      throw ReplicaError(
        .newerFormat,
        "The data has format \(bytes[2]), and this version of Tidings reads up to \(Self.format).")
    }
    let end = bytes.count - 4
    var (reader, tail) = (
      ByteReader(bytes, in: 2..<max(2, end)), ByteReader(bytes, in: max(0, end)..<bytes.count)
    )
    guard end >= Self.headSize, try reader.byte() == Self.format,
      try tail.fixed(size: 4) == Checksum.of(bytes[..<end])
    else {
      throw ReplicaError(.damaged, "The data is damaged or cut short: its checksum is wrong.")
    }
    guard try reader.fixed(size: 4) == document else {
      throw ReplicaError(.otherDocument, "The data is of another document.")
    }
    var parts = Few<Range<Int>>()
    while !reader.isAtEnd { parts.append(try reader.range(ofSize: reader.number())) }
    return (bytes, parts)
  }

}
