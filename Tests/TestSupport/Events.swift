/// A log that any task can add to and wait on.
package final class Events: Sendable {
  private struct Waiter {
    let condition: @Sendable ([String]) -> Bool
    let done: CheckedContinuation<Void, Never>
  }

  private let state = Shared((log: [String](), waiters: [Waiter]()))

  package init() {}

  package var all: [String] { state.value.log }

  package func add(_ event: String) {
    state.update { $0.log.append(event) }
    resume()
  }

  /// Returns once `event` has been added, whether or not the task is cancelled.
  package nonisolated(nonsending) func wait(for event: String) async {
    await wait { $0.contains(event) }
  }

  /// Returns once `event` has been added, and throws if the task is cancelled first.
  package nonisolated(nonsending) func waitUnlessCancelled(for event: String) async throws {
    let isCancelled = Shared(false)
    await withTaskCancellationHandler {
      await wait { isCancelled.value || $0.contains(event) }
    } onCancel: {
      isCancelled.update { $0 = true }
      resume()
    }
    try Task.checkCancellation()
  }

  /// Runs `body`, and adds the kind of each diagnostic of it and its tasks.
  package nonisolated(nonsending) func withDiagnostics(_ body: () async -> Void) async {
    await Diagnostics.withHandler({ self.add("\($0.kind)") }, body)
  }

  private nonisolated(nonsending) func wait(
    until condition: @escaping @Sendable ([String]) -> Bool
  ) async {
    await withCheckedContinuation { done in
      state.update { $0.waiters.append(Waiter(condition: condition, done: done)) }
      resume()
    }
  }

  private func resume() {
    let due = state.update { state in
      let log = state.log
      let start = state.waiters.partition { $0.condition(log) }
      defer { state.waiters.removeSubrange(start...) }
      return Array(state.waiters[start...])
    }
    for waiter in due { waiter.done.resume() }
  }
}
