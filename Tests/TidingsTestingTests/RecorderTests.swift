import TestSupport
import Testing

@MainActor @Suite struct RecorderTests {
  let source = Messenger<Int>()

  @Test func recordsUntilCancelled() {
    let (recorder, ann) = (Recorder(source.map { $0 * 2 }), Person("ann"))
    #expect(recorder.latest == nil && recorder.isActive)
    source.send(1, from: ann)
    source.send(2, from: Person("short-lived"))
    recorder.cancel()
    source.send(3)
    #expect(recorder.messages == [2, 4] && recorder.latest == 4 && !recorder.isActive)
    #expect(recorder.names == ["ann", "-"])
  }

  @Test func keepsNoPlainSourceAlive() {
    var source: Messenger<Int>? = Messenger()
    let recorder = Recorder(source!)
    source?.send(1)
    source = nil
    #expect(!recorder.isActive)
  }

  @Test func samplesAfterEachRunOfTheFinalHandler() {
    let observer = Person()
    var total = 0
    let handle = observer.observe(source).filter({ $0 > 0 }) { total += $0 }
    let early = Recorder(sampling: handle) { total }
    source.send(-1)
    source.send(1)
    let late = Recorder(sampling: handle) { total }
    early.cancel()
    source.send(2)
    #expect(early.messages == [1] && late.messages == [1, 3] && handle.isActive)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func waitReturnsWhenTheConditionHolds() async {
    let recorder = Recorder(source)
    #expect(await recorder.wait(timeout: .zero) { $0.isEmpty })
    Mailbox(to: source).post(1)
    #expect(await recorder.wait(timeout: .seconds(600)) { $0 == [1] })
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func waitFailsOnTimeoutOrCancel() async {
    let recorder = Recorder(source)
    #expect(await !recorder.wait(timeout: .zero) { !$0.isEmpty })
    Task { recorder.cancel() }
    #expect(await !recorder.wait(timeout: .seconds(100_000)) { !$0.isEmpty })
  }
}
