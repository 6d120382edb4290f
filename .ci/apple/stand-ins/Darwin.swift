// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation, AlwaysUseLowerCamelCase, NoLeadingUnderscores

// Stands in for Darwin in `check`. It checks only what it declares, and is never run.

public let STDIN_FILENO: Int32 = 0
public let STDOUT_FILENO: Int32 = 1
public let EINTR: Int32 = 4
public var errno: Int32 { fatalError() }

public func read(_: Int32, _: UnsafeMutableRawPointer!, _: Int) -> Int { fatalError() }
public func write(_: Int32, _: UnsafeRawPointer!, _: Int) -> Int { fatalError() }

public let RTLD_NOW: Int32 = 2

public func dlopen(_: UnsafePointer<CChar>!, _: Int32) -> UnsafeMutableRawPointer! { nil }
public func dlsym(_: UnsafeMutableRawPointer!, _: UnsafePointer<CChar>!) -> UnsafeMutableRawPointer!
{ nil }

@discardableResult public func sched_yield() -> Int32 { 0 }
