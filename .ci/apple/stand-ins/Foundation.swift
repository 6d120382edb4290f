// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation, AlwaysUseLowerCamelCase, NoLeadingUnderscores

// Stands in for Foundation in `check`. It checks only what it declares, and is never run.

@_exported import Darwin
@_exported import Dispatch

public struct Data: RandomAccessCollection, RangeReplaceableCollection, Hashable, Codable, Sendable
{
  public typealias SubSequence = Data

  public init() {}
  public init(_ bytes: some Sequence<UInt8>) {}
  public init(count: Int) {}
  public init<Element>(buffer: UnsafeBufferPointer<Element>) {}
  public init(contentsOf url: URL) throws {}
  public var startIndex: Int { 0 }
  public var endIndex: Int { 0 }
  public subscript(index: Int) -> UInt8 {
    get { 0 }
    set {}
  }
  public subscript(bounds: Range<Int>) -> Data { self }
  public func range(of other: Data) -> Range<Int>? { nil }
  public func withUnsafeBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows
    -> Result
  { fatalError() }
  public mutating func withUnsafeMutableBytes<Result>(
    _ body: (UnsafeMutableRawBufferPointer) throws -> Result
  ) rethrows -> Result { fatalError() }
  public func write(to url: URL) throws {}
  public mutating func replaceSubrange(_ range: Range<Int>, with bytes: some Collection<UInt8>) {}
}

public protocol LocalizedError: Error {
  var errorDescription: String? { get }
}

public struct Date: Hashable, Codable, Sendable {
  public let timeIntervalSince1970: Double
  public let timeIntervalSinceReferenceDate: Double
  public init() { fatalError() }
  public init(timeIntervalSince1970: Double) { fatalError() }
  public init(timeIntervalSinceReferenceDate: Double) { fatalError() }
}

public struct UUID: Hashable, Codable, Sendable {
  public init() {}
}

public struct Decimal: Codable, Hashable, Sendable, CustomStringConvertible {
  public init?(string: String) {}
  public var description: String { "" }
}

open class JSONEncoder: @unchecked Sendable {
  public struct OutputFormatting: OptionSet, Sendable {
    public let rawValue: UInt
    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let prettyPrinted = Self(rawValue: 1)
    @available(iOS 11, macOS 10.13, tvOS 11, watchOS 4, *)
    public static let sortedKeys = Self(rawValue: 2)
    public static let withoutEscapingSlashes = Self(rawValue: 8)
  }

  public enum DateEncodingStrategy: Sendable {
    case deferredToDate, iso8601, secondsSince1970, millisecondsSince1970
    @preconcurrency case custom(@Sendable (Date, any Encoder) throws -> Void)
  }
  public enum DataEncodingStrategy: Sendable {
    case base64, deferredToData
    @preconcurrency case custom(@Sendable (Data, any Encoder) throws -> Void)
  }
  public enum NonConformingFloatEncodingStrategy: Sendable {
    case `throw`
    case convertToString(positiveInfinity: String, negativeInfinity: String, nan: String)
  }
  public enum KeyEncodingStrategy: Sendable {
    case useDefaultKeys, convertToSnakeCase
    @preconcurrency case custom(@Sendable ([any CodingKey]) -> any CodingKey)
  }

  open var outputFormatting: OutputFormatting = []
  open var dateEncodingStrategy = DateEncodingStrategy.deferredToDate
  open var dataEncodingStrategy = DataEncodingStrategy.base64
  open var nonConformingFloatEncodingStrategy = NonConformingFloatEncodingStrategy.throw
  open var keyEncodingStrategy = KeyEncodingStrategy.useDefaultKeys
  @preconcurrency open var userInfo: [CodingUserInfoKey: any Sendable] = [:]

  public init() {}
  open func encode<T: Encodable>(_ value: T) throws -> Data { fatalError() }
}

open class JSONDecoder: @unchecked Sendable {
  public enum DateDecodingStrategy: Sendable {
    case deferredToDate, iso8601, secondsSince1970, millisecondsSince1970
    @preconcurrency case custom(@Sendable (any Decoder) throws -> Date)
  }
  public enum DataDecodingStrategy: Sendable {
    case base64, deferredToData
    @preconcurrency case custom(@Sendable (any Decoder) throws -> Data)
  }
  public enum NonConformingFloatDecodingStrategy: Sendable {
    case `throw`
    case convertFromString(positiveInfinity: String, negativeInfinity: String, nan: String)
  }
  public enum KeyDecodingStrategy: Sendable {
    case useDefaultKeys, convertFromSnakeCase
    case custom(@Sendable ([any CodingKey]) -> any CodingKey)
  }

  open var dateDecodingStrategy = DateDecodingStrategy.deferredToDate
  open var dataDecodingStrategy = DataDecodingStrategy.base64
  open var nonConformingFloatDecodingStrategy = NonConformingFloatDecodingStrategy.throw
  @available(iOS 15, macOS 12, tvOS 15, watchOS 8, *)
  open var allowsJSON5: Bool {
    get { false }
    set {}
  }
  open var keyDecodingStrategy = KeyDecodingStrategy.useDefaultKeys
  @preconcurrency open var userInfo: [CodingUserInfoKey: any Sendable] = [:]

  public init() {}
  open func decode<T: Decodable>(_ type: T.Type, from data: Data) throws -> T { fatalError() }
}

public struct URL: Hashable, Codable, Sendable {
  public init?(string: String) {}
  public init(fileURLWithPath path: String) {}
  public var pathExtension: String { "" }
  public var lastPathComponent: String { "" }
  public var path: String { "" }
  public var absoluteString: String { "" }
  public var isFileURL: Bool { true }
  public func resolvingSymlinksInPath() -> URL { self }
  public func deletingLastPathComponent() -> URL { self }
  public func appendingPathComponent(_ component: String) -> URL { self }
  public var standardized: URL { self }
}

extension String {
  public enum Encoding: Sendable {
    case utf8, utf16, utf16BigEndian, utf16LittleEndian, utf32BigEndian, utf32LittleEndian
  }

  public init?(data: Data, encoding: Encoding) { nil }
  public init(contentsOfFile path: String, encoding: Encoding) throws { self = "" }
  public var precomposedStringWithCanonicalMapping: String { self }
  public func data(using encoding: Encoding) -> Data? { nil }
  public func replacingOccurrences(of target: String, with replacement: String) -> String { self }
}

public struct Notification {
  public struct Name: Sendable {
    public init(_ rawValue: String) {}
  }
}

open class NotificationCenter: @unchecked Sendable {
  open class var `default`: NotificationCenter { fatalError() }

  open func addObserver(
    forName name: Notification.Name?, object: Any?, queue: AnyObject?,
    using block: @escaping @Sendable (Notification) -> Void
  ) -> AnyObject { self }
}

public func NSTemporaryDirectory() -> String { "" }

public struct FileAttributeKey: Hashable, Sendable {
  public static let posixPermissions = FileAttributeKey()
}

open class NSLock: @unchecked Sendable {
  public init() {}
  open func lock() {}
  open func unlock() {}
}

open class Thread {
  open var stackSize = 0

  public init(block: @escaping @Sendable () -> Void) {}
  open func start() {}
  @available(*, noasync) open class func sleep(forTimeInterval interval: Double) {}
  open class func detachNewThread(_ block: @escaping @Sendable () -> Void) {}
}

open class ProcessInfo: @unchecked Sendable {
  open class var processInfo: ProcessInfo { fatalError() }
  open var environment: [String: String] { [:] }
}

extension Error {
  public var localizedDescription: String { "" }
}

open class FileManager {
  public struct DirectoryEnumerationOptions: OptionSet, Sendable {
    public let rawValue: UInt
    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let skipsHiddenFiles = Self(rawValue: 4)
  }

  open class var `default`: FileManager { fatalError() }

  open func attributesOfItem(atPath path: String) throws -> [FileAttributeKey: Any] { [:] }
  open func contentsOfDirectory(atPath path: String) throws -> [String] { [] }
  open func createDirectory(atPath path: String, withIntermediateDirectories: Bool) throws {}
  open func createSymbolicLink(atPath path: String, withDestinationPath: String) throws {}
  open func destinationOfSymbolicLink(atPath path: String) throws -> String { "" }
  open func removeItem(atPath path: String) throws {}
  open func startDownloadingUbiquitousItem(at url: URL) throws {}

  open func enumerator(
    at url: URL, includingPropertiesForKeys keys: [String]?, options: DirectoryEnumerationOptions
  ) -> AnySequence<Any>? { nil }
}

extension StringProtocol {
  public func contains(_ other: some StringProtocol) -> Bool { false }
  public func components(separatedBy separator: some StringProtocol) -> [String] { [] }
}
