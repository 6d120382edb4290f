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

public let EACCES: Int32 = 13
public let EEXIST: Int32 = 17
public let ENOENT: Int32 = 2
public let ENOTSUP: Int32 = 45
public let ESRCH: Int32 = 3
public let O_CLOEXEC: Int32 = 0x100_0000
public let O_CREAT: Int32 = 0x200
public let O_EXCL: Int32 = 0x800
public let O_NONBLOCK: Int32 = 4
public let O_RDONLY: Int32 = 0
public let O_WRONLY: Int32 = 1
public let W_OK: Int32 = 2

// A mode has 16 bits here, and 32 on Linux.
public func open(_: UnsafePointer<CChar>, _: Int32) -> Int32 { 0 }
public func open(_: UnsafePointer<CChar>, _: Int32, _: UInt16) -> Int32 { 0 }
@discardableResult public func access(_: UnsafePointer<CChar>!, _: Int32) -> Int32 { 0 }
@discardableResult public func atexit(_: (@convention(c) () -> Void)!) -> Int32 { 0 }
@discardableResult public func chmod(_: UnsafePointer<CChar>!, _: UInt16) -> Int32 { 0 }
@discardableResult public func close(_: Int32) -> Int32 { 0 }
@discardableResult public func getpid() -> Int32 { 0 }
@discardableResult public func kill(_: Int32, _: Int32) -> Int32 { 0 }
@discardableResult public func mkdir(_: UnsafePointer<CChar>!, _: UInt16) -> Int32 { 0 }
@discardableResult public func mkfifo(_: UnsafePointer<CChar>!, _: UInt16) -> Int32 { 0 }
@discardableResult public func rename(_: UnsafePointer<CChar>!, _: UnsafePointer<CChar>!) -> Int32 {
  0
}
@discardableResult public func truncate(_: UnsafePointer<CChar>!, _: Int64) -> Int32 { 0 }
@discardableResult public func unlink(_: UnsafePointer<CChar>!) -> Int32 { 0 }
public func strerror(_: Int32) -> UnsafeMutablePointer<CChar>! { nil }
