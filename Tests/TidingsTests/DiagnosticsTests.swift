import TestSupport
import Testing

@Suite struct DiagnosticsTests {
  static func causeCycleReport() {
    let flag = Var(false)
    weak var this: Derived<Int>?
    let derived = Derived { flag.value ? this!.value : 0 }
    this = derived
    _ = derived.value
    flag <- true
    _ = derived.value
  }

  @Test func processHandlerReplacesTheLineOnStandardErrorUntilItIsCleared() async {
    let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
      let count = Shared(0)
      Diagnostics.setHandler { _ in count.update { $0 += 1 } }
      Self.causeCycleReport()
      Self.causeCycleReport()
      Diagnostics.setHandler(nil)
      Self.causeCycleReport()
      precondition(count.value == 2)
    }
    let lines = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self).split(
      separator: "\n")
    #expect(lines.filter { $0.hasPrefix("Tidings (cycle): a computed Int read itself") }.count == 1)
  }

  @Test func scopedHandlerReachesTasks() async {
    let kinds = Shared<[Diagnostic.Kind]>([])
    await Diagnostics.withHandler({ report in kinds.update { $0.append(report.kind) } }) {
      await Task { Self.causeCycleReport() }.value
    }
    #expect(kinds.value == [.cycle])
  }
}
