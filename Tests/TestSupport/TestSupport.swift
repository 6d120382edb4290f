import Foundation
@_exported import TidingsTesting

/// An observer and author.
package final class Person: Observer, Sendable {
  package let receiver = Receiver()
  package let name: String

  package init(_ name: String = "someone") { self.name = name }
}

extension Recorder {
  /// The name of each message's author, or "-" for one that is not a `Person`.
  package var names: [String] { authors.map(name(of:)) }
}

package func name(of author: AnyAuthor) -> String { (author as? Person)?.name ?? "-" }

/// Runs a closure when it dies.
package final class Canary {
  private let onDeath: () -> Void

  package init(onDeath: @escaping () -> Void = {}) { self.onDeath = onDeath }

  deinit { onDeath() }

  package func touch() {}
}

/// A value that threads share.
package final class Shared<Value>: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: Value

  package init(_ value: Value) { stored = value }

  package var value: Value { update { $0 } }

  @discardableResult
  package func update<Result>(_ change: (inout Value) -> Result) -> Result {
    lock.lock()
    defer { lock.unlock() }
    return change(&stored)
  }
}

/// An object that is made on first use. A suite can't have `@available`, and so can't store an object
/// that needs it.
package final class Fixture {
  private var stored: AnyObject?

  package init() {}

  package func callAsFunction<Object: AnyObject>(_ make: () -> Object) -> Object {
    let object = stored as? Object ?? make()
    stored = object
    return object
  }
}

/// The kinds of the diagnostics that `body` reports.
package func diagnostics(of body: () throws -> Void) rethrows -> [Diagnostic.Kind] {
  try reports(of: body).map(\.kind)
}

/// The text of each diagnostic that `body` reports.
package func diagnosticTexts(of body: () throws -> Void) rethrows -> [String] {
  try reports(of: body).map(\.description)
}

private func reports(of body: () throws -> Void) rethrows -> [Diagnostic] {
  let reports = Shared<[Diagnostic]>([])
  try Diagnostics.withHandler({ report in reports.update { $0.append(report) } }, body)
  return reports.value
}

package let isDebugBuild = _isDebugAssertConfiguration()

/// What only debug builds report.
package func inDebugBuilds(_ kinds: Diagnostic.Kind...) -> [Diagnostic.Kind] {
  isDebugBuild ? kinds : []
}

/// It pads every stack frame, so the stack sizes that tests name don't apply under it.
private let hasAddressSanitizer = dlsym(dlopen(nil, RTLD_NOW), "__asan_init") != nil

/// Runs `body` on a new thread, which lets go of it before calling `finish`. Otherwise the process
/// might end while that thread still holds an object, whose table of weak references Leak Sanitizer
/// can't trace and so reports.
private func startThread<Result>(
  stackSize: Int, _ body: @escaping @Sendable () -> Result,
  finish: @escaping @Sendable (Result) -> Void
) {
  let pending = Shared(Optional(body))
  let run: @Sendable () -> Result = { pending.update { $0.take()! }() }
  let thread = Thread { finish(run()) }
  thread.stackSize = hasAddressSanitizer ? stackSize * 8 : stackSize
  thread.start()
}

/// Runs `body` on a new thread, and returns its result.
package func onThread<Result: Sendable>(
  stackSize: Int = 8 << 20, _ body: @escaping @Sendable () -> Result
) async -> Result {
  await withCheckedContinuation { done in
    startThread(stackSize: stackSize, body) { done.resume(returning: $0) }
  }
}

/// Runs `body` on a new thread while the caller's thread stays blocked, in the middle of its work.
package func blockingOnThread(_ body: @escaping @Sendable () -> Void) {
  let done = DispatchSemaphore(value: 0)
  startThread(stackSize: 8 << 20, body) { done.signal() }
  done.wait()
}

/// Returns once the actor has run everything that was queued on it before the call.
package func nextTurn(isolation: isolated any Actor = #isolation) async {
  await withCheckedContinuation { done in
    Task {
      _ = isolation
      done.resume()
    }
  }
}

/// SplitMix64, so that a seed gives the same run everywhere.
package struct SeededRandom: RandomNumberGenerator {
  private var state: UInt64

  package init(seed: Int) { state = UInt64(seed) }

  package mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    var mixed = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
    mixed = (mixed ^ (mixed >> 27)) &* 0x94D0_49BB_1331_11EB
    return mixed ^ (mixed >> 31)
  }

  package mutating func below(_ limit: Int) -> Int { Int(next() % UInt64(limit)) }
}

/// How many random programs a test runs. `TIDINGS_PROGRAMS` sets another number, or a percentage.
package func randomProgramCount(or usual: Int) -> Int {
  guard let setting = ProcessInfo.processInfo.environment["TIDINGS_PROGRAMS"] else { return usual }
  return setting.hasSuffix("%") ? max(1, usual * Int(setting.dropLast())! / 100) : Int(setting)!
}
