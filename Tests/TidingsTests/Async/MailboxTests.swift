import TestSupport
import Testing

/// S2. `ThreadingTests` has the contended cases.
@MainActor @Suite struct MailboxTests {
  @Test func postsArriveLaterWithTheirAuthorEvenIfTheMailboxIsGone() async {
    let (title, ann) = (Var(""), Person("ann"))
    let updates = Recorder(title.new())
    #expect(Mailbox(setting: title, as: ann).post("a") == .accepted)
    #expect(updates.messages.isEmpty)
    await nextTurn()
    #expect(updates.messages == ["a"] && updates.names == ["ann"])
  }

  @Test func postMayNameItsOwnAuthorAndHoldsItUntilDelivery() async {
    let (source, ann) = (Messenger<Int>(), Person("ann"))
    let mailbox = Mailbox(to: source, as: ann)
    var (log, bob): ([String], Person?) = ([], Person("bob"))
    weak let weakBob = bob
    ann.observe(source) { log.append("\($0)\(name(of: $1))") }
    mailbox.post(1, as: bob)
    mailbox.post(2)
    mailbox.post(3, as: nil)
    bob = nil
    await nextTurn()
    #expect(log == ["1bob", "2ann", "3ann"] && weakBob == nil)
  }

  @Test func fullMailboxRefusesAndReportsOnce() async {
    let source = Messenger<Int>()
    let (mailbox, heard) = (Mailbox(to: source, capacity: 2), Recorder(source))
    var results: [PostResult] = []
    #expect(diagnostics { results = (1...4).map { mailbox.post($0) } } == [.mailboxFull])
    #expect(results == [.accepted, .accepted, .full, .full])
    await nextTurn()
    #expect(mailbox.post(5) == .accepted)
    await nextTurn()
    #expect(heard.messages == [1, 2, 5])
  }

  @Test func mailboxKeepsNoSourceOrAuthorAlive() async {
    var (source, author): (Messenger<Int>?, Person?) = (Messenger(), Person())
    let mailbox = Mailbox(to: source!, as: author)
    weak let weakAuthor = author
    mailbox.post(1)
    (source, author) = (nil, nil)
    #expect(weakAuthor == nil && mailbox.post(2) == .closed)
    await nextTurn()
    #expect(mailbox.post(3) == .closed)
  }

  @Test func mailboxClosesWhenItsActorDiesAndItsSourceDoesNot() async {
    actor Host {
      func mailbox(_ source: Shared<Messenger<Int>>) -> Mailbox<Int> { Mailbox(to: source.value) }
    }
    let source = Shared(Messenger<Int>())
    var host: Host? = Host()
    weak let weakHost = host
    let mailbox = await host!.mailbox(source)
    host = nil
    while weakHost != nil { await Task.yield() }
    #expect(mailbox.post(1) == .closed && mailbox.post(2) == .closed)
    withExtendedLifetime(source) {}
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func floodLeavesRoomForOtherWork() async {
    let source = Messenger<Int>()
    let (mailbox, heard) = (Mailbox(to: source), Recorder(source))
    for message in 0..<10_000 { mailbox.post(message) }
    let otherWork = Task { heard.messages.count }
    #expect((1..<10_000).contains(await otherWork.value))
    #expect(await heard.wait(timeout: .seconds(600)) { $0.count == 10_000 })
  }
}
