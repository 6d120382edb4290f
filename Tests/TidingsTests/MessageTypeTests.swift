import TestSupport
import Testing
import Tidings

/// Handlers are stored without their type, so every layout of message must reach every kind of
/// handler intact, and every kind must be released.
@Suite struct MessageTypeTests {
  /// Sends `message` directly and from a batch, and returns what each handler made of it.
  @inline(__always)
  private func descriptions<Message>(
    of message: Message, by describe: @escaping (Message) -> String
  ) -> [String] {
    let (messenger, ann) = (Messenger<Message>(), Person("ann"))
    var (log, isReleased) = ([String](), false)
    let relayed: Filter<Messenger<Message>>
    do {
      let canary = Canary { isReleased = true }
      let note = { (message: Message) in
        canary.touch()
        log.append(describe(message))
      }
      relayed = messenger.filter { _ in true }
      ann.observe(messenger, receive: note)
      ann.observe(messenger) { message, author in if author === ann { note(message) } }
      ann.observe(messenger).from(ann).receive(note)
      ann.observe(relayed, receive: note)
    }
    messenger.send(message, from: ann)
    withBatch(as: ann) { messenger.send(message) }
    #expect(!isReleased)
    ann.stopObserving()
    #expect(isReleased)
    withExtendedLifetime((messenger, relayed)) {}
    return log
  }

  private func everywhere(_ text: String) -> [String] { Array(repeating: text, count: 8) }

  @Test func emptyAndSmallMessagesArrive() {
    #expect(descriptions(of: ()) { "\($0)" } == everywhere("()"))
    #expect(descriptions(of: UInt8(7)) { "\($0)" } == everywhere("7"))
    #expect(descriptions(of: 0.5) { "\($0)" } == everywhere("0.5"))
    #expect(descriptions(of: Int?.none) { "\($0 ?? -1)" } == everywhere("-1"))
  }

  @Test func tuplesAndLargeValuesArrive() {
    let tuple = (1, "two", 3.0, [4], SIMD8<Int>(repeating: 5))
    let heard = descriptions(of: tuple) { "\($0.0) \($0.1) \($0.2) \($0.3) \($0.4.wrappedSum())" }
    #expect(heard == everywhere("1 two 3.0 [4] 40"))
  }

  @Test func objectsExistentialsAndClosuresArrive() {
    #expect(descriptions(of: Person("bob")) { $0.name } == everywhere("bob"))
    #expect(descriptions(of: "text" as Any) { "\($0)" } == everywhere("text"))
    #expect(descriptions(of: { (number: Int) in number * 2 }) { "\($0(21))" } == everywhere("42"))
  }
}
