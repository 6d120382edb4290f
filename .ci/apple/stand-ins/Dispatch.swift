// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation, AlwaysUseLowerCamelCase, NoLeadingUnderscores

// Stands in for Dispatch in `check`. It checks only what it declares, and is never run.

public final class DispatchSpecificKey<T> {
  public init() {}
}

extension DispatchSpecificKey: Sendable where T: Sendable {}

public class DispatchQueue: @unchecked Sendable {
  public init(label: String) {}

  public class var main: DispatchQueue { fatalError() }

  public class func global() -> DispatchQueue { fatalError() }

  @preconcurrency public func async(execute work: @escaping @Sendable () -> Void) {}
  @preconcurrency public func setSpecific<T: Sendable>(key: DispatchSpecificKey<T>, value: T?) {}
  @preconcurrency
  public class func getSpecific<T: Sendable>(key: DispatchSpecificKey<T>) -> T? { nil }
}

public final class DispatchSemaphore: @unchecked Sendable {
  public init(value: Int) {}
  @discardableResult public func signal() -> Int { 0 }
  @available(*, noasync) public func wait() {}
  @available(*, noasync) public func wait(timeout: DispatchTime) -> DispatchTimeoutResult {
    .success
  }
}

public enum DispatchTimeoutResult: Sendable { case success, timedOut }

public struct DispatchTime: Sendable {
  public static func now() -> DispatchTime { fatalError() }
  public static func + (time: DispatchTime, seconds: Double) -> DispatchTime { time }
  public var uptimeNanoseconds: UInt64 { 0 }
}
