import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

struct LinkTests {
  private func kind(thrownBy body: () throws -> Void) -> ReplicaError.Kind? {
    #expect(throws: ReplicaError.self, performing: body)?.kind
  }

  @Test func eachSideGetsWhatItLacksAndThenEveryChange() throws {
    let (ann, bob) = try pair()
    ann[1].title <- "Ann's"
    bob.cards.append(Card(4, "Bob's"))
    let wire = try Wire(ann, bob)
    #expect(ann.json == bob.json && ann.outline == "1 2 3 4" && bob[1].title.value == "Ann's")
    let titles = Recorder(ann[2].title)
    bob[2].title <- "live"
    try wire.drain()
    #expect(titles.authors.map { $0 === ann.replica.collaborator("bob") } == [true])
    #expect(wire.ends.map(\.sent.count) == [2, 3])
  }

  @Test func serverPassesOnTheSameBytesToAllButTheSender() throws {
    let server = try Device("server", Board(Card(1, "one")))
    let clients = try (0..<3).map { try Device("client \($0)", Board(), time: 2000) }
    let wires = try clients.map { try Wire(server, $0) }
    let counts = wires.map(\.ends[0].sent.count)
    clients[0][1].title <- "new"
    try wires.drain()
    #expect(zip(wires, counts).map { $0.ends[0].sent.count - $1 } == [0, 1, 1])
    #expect(wires.dropFirst().allSatisfy { $0.ends[0].sent.last == wires[0].ends[1].sent.last })
    #expect(clients.allSatisfy { $0[1].title.value == "new" } && server.deltas.messages.isEmpty)
  }

  @Test func reconnectingCostsWhatWasMissed() throws {
    let (ann, bob) = (try Device("ann", Board.large()), try Device("bob", Board(), time: 2000))
    #expect(try Wire(ann, bob).byteCount > 4000)
    #expect(try Wire(ann, bob).messageCount == 2)
    ann[1].title <- "missed"
    #expect(try Wire(ann, bob).byteCount < 160 && bob.json == ann.json)
  }

  @Test func mergedStateIsPassedOnAsOnlyWhatIsNewInIt() throws {
    let (ann, bob) = (try Device("ann", Board.large()), try Device("bob", Board(), time: 2000))
    let (wire, cy) = (try Wire(ann, bob), try Device("cy", Board(), time: 3000))
    try cy.pull(from: ann)
    cy[1].title <- "by mail"
    try ann.replica.merge(cy.replica.data())
    #expect(wire.ends[0].queue.map { $0.count < 100 } == [true])
    try wire.drain()
    #expect(bob.json == cy.json)
  }

  @Test(arguments: 0..<2) func freshDeviceAddsNothingToTheDocument(side: Int) throws {
    let ann = try Device("ann", Board(Card(1, "one")))
    let data = ann.replica.data()
    let bob = try Device("bob", Board(), time: 2000)
    _ = try side == 0 ? Wire(ann, bob) : Wire(bob, ann)
    #expect(ann.replica.data() == data && bob.replica.version == ann.replica.version)
  }

  @Test(arguments: 0..<6) func twoFreshDevicesGetEachOthersStarts(seed: Int) throws {
    try withSeededIdentities(seed) {
      let (ann, bob) = (
        try Device("ann", Board(Card(id: 1))), try Device("bob", Board(Card(id: 2)))
      )
      _ = try Wire(ann, bob)
      #expect(ann.json == bob.json && ann.cards.count == 2)
    }
  }

  @Test func linksCanCallEachOtherDirectly() throws {
    let (ann, bob) = try pair()
    var links: [Replica.Link] = []
    defer { links = [] }
    withBatch {
      links.append(ann.replica.link { try! links[1].receive($0) })
      links.append(bob.replica.link { try! links[0].receive($0) })
    }
    ann[1].title <- "begins the exchange"
    bob[2].title <- "back"
    #expect(ann.json == bob.json && ann[2].title.value == "back")
  }

  @Test func batchIsOneMessageAndSendMayEdit() throws {
    let (ann, bob) = try pair()
    let wire = try Wire(ann, bob)
    var count = 0
    let other = ann.replica.link { _ in
      count += 1
      ann.model.name <- "from send"
    }
    withBatch {
      ann[1].title.set("a", as: Person("Ann"))
      ann[2].title.set("b", as: Person("Cy"))
    }
    #expect(wire.ends[0].queue.map(\.edits.count) == [2, 1] && count == 1)
    try wire.drain()
    #expect(bob.json == ann.json && bob.model.name.value == "from send")
    extendLifetime(other)
  }

  // MARK: Viewers

  @Test func viewerGetsAllAndItsEditThrowsAndChangesNothing() throws {
    let server = try Device("server", Board(Card(1, "one")))
    let data = server.replica.data()
    let viewer = try Device("viewer", Board(Card(7, "sample")), time: 2000)
    let wire = try Wire(server, viewer, canEdit: false)
    #expect(viewer[1].title.value == "one" && server.replica.data() == data)
    for title in ["first", "second"] {
      viewer[1].title <- title
      #expect(kind(thrownBy: wire.drain) == .readOnly)
      #expect(server.replica.data() == data && !server.replica.isWaiting && wire.isQuiet)
    }
    server.model.name <- "later"
    try wire.drain()
    #expect(viewer.model.name.value == "later")
  }

  @Test func viewerThatHasEditedOfflineStillGetsAll() throws {
    let (server, viewer) = (try Device("server", Board(Card(id: 1))), try Device("viewer", Board()))
    viewer.model.name <- "offline"
    let wire = Wire(server.replica, viewer.replica, canEdit: false)
    wire.ends[1].link.start()
    #expect(kind(thrownBy: wire.drain) == .readOnly)
    try wire.drain()
    #expect(viewer.outline == "1" && server.model.name.value == "")
  }

  // MARK: Ends and faults

  @Test func closedOrReleasedLinkSendsAndTakesNothingAndLetsGo() throws {
    let (ann, bob) = try pair()
    var wire: Wire? = try Wire(ann, bob)
    bob[1].title <- "late"
    wire!.ends[0].link.close()
    try wire!.drain()
    ann[2].title <- "unsent"
    #expect(ann[1].title.value == "one" && wire!.isQuiet)
    wire = nil
    bob[3].title <- "to nobody"

    weak var held: Person?
    var link: Replica.Link?
    for closes in [true, false] {
      do {
        let person = Person()
        (held, link) = (person, ann.replica.link { _ in extendLifetime(person) })
      }
      #expect(held != nil)
      if closes { link?.close() } else { link = nil }
      #expect(held == nil)
    }
  }

  @Test(arguments: [true, false]) func damagedOrLostMessageIsMadeUpFor(isLost: Bool) throws {
    let (ann, bob) = try pair()
    let wire = try Wire(ann, bob)
    ann[1].title <- "first"
    if isLost {
      wire.ends[0].queue = []
      ann[2].title <- "second"
    } else {
      wire.ends[0].queue[0].removeLast()
      #expect(kind(thrownBy: wire.drain) == .damaged)
    }
    try wire.drain()
    #expect(bob.json == ann.json && !bob.replica.isWaiting)
  }

  @Test func oneSideCanMakeANewLinkOnTheSameChannel() throws {
    let (ann, bob) = try pair()
    let (wire, again) = (try Wire(ann, bob), try Device("bob", Board(), time: 3000))
    again.model.name <- "relaunched"
    let link = again.replica.link { wire.ends[1].queue.append($0) }
    link.start()
    while !wire.isQuiet {
      try wire.deliver(from: 1)
      for data in exchange(&wire.ends[0].queue, with: []) { try link.receive(data) }
    }
    #expect(again.json == ann.json && ann.model.name.value == "relaunched")
  }

  @Test func strangeMessagesAreRefusedWithTheirCause() throws {
    let (ann, bob) = try pair()
    let (wire, data) = (try Wire(ann, bob), ann.replica.data())
    let (link, greeting) = (wire.ends[0].link!, wire.ends[1].sent[0])
    let stranger = Wire(ann.replica, try Replica(Board(), document: "other", as: "cy"))
    stranger.ends[1].link.start()
    #expect(kind { try stranger.deliver(from: 1) } == .otherDocument)
    #expect(kind { try link.receive(Data("{}".utf8)) } == .damaged)
    #expect(kind { try link.receive(Data([0xF5, 0x4C, 2, 0])) } == .newerFormat)
    for size in 0..<greeting.count {
      #expect(kind { try link.receive(greeting.prefix(size)) } == .damaged)
    }
    let error = #expect(throws: ReplicaError.self) { try ann.replica.merge(greeting) }
    #expect(error?.description.contains("link") == true && ann.replica.data() == data)
  }

  @Test func forgedGreetingChangesNothing() throws {
    let (ann, bob) = try pair()
    ann[1].title <- "edited"
    let (wire, data) = (try Wire(ann, bob), ann.replica.data())
    var random = SeededRandom(seed: 1)
    for _ in 0..<randomProgramCount(or: 500) {
      var bytes = [UInt8](wire.ends[0].sent[0].dropLast(4))
      for _ in 0...random.below(3) {
        bytes[7 + random.below(bytes.count - 7)] = UInt8(random.below(256))
      }
      try? wire.ends[0].link.receive(Fuzzer.sealed(bytes))
      #expect(ann.replica.data() == data)
    }
  }
}

struct AsyncLinkTests {
  @MainActor @Test func linkGreetsOnTheNextTurnAndNeverFromInsideTheCall() async throws {
    let (ann, bob) = try pair()
    ann[1].title <- "offline"
    var links: [Replica.Link] = []
    defer { links = [] }
    links.append(ann.replica.link { try! links[1].receive($0) })
    links.append(bob.replica.link { try! links[0].receive($0) })
    #expect(bob[1].title.value == "one")
    await nextTurn()
    #expect(bob[1].title.value == "offline")
  }

  private actor Node {
    private let device: Device<Board>
    private var link: Replica.Link?
    private let receiver = Receiver()

    init(_ name: String) throws { device = try Device(name, Board()) }

    var json: String { device.json }

    /// Returns once the votes have come to `total`.
    func vote(
      _ count: Int, until total: Int, reading input: AsyncStream<Data>,
      writing output: AsyncStream<Data>.Continuation
    ) async throws {
      link = device.replica.link { output.yield($0) }
      for _ in 0..<count {
        device.look.votes.value += 1
        await Task.yield()
      }
      for await data in input {
        try link?.receive(data)
        if device.look.votes.value == total { break }
      }
    }
  }

  @Test func twoActorsLinkOverStreams() async throws {
    let (ann, bob) = (try Node("ann"), try Node("bob"))
    let (there, back) = (AsyncStream<Data>.makeStream(), AsyncStream<Data>.makeStream())
    async let done: Void = ann.vote(
      50, until: 80, reading: back.stream, writing: there.continuation)
    try await bob.vote(30, until: 80, reading: there.stream, writing: back.continuation)
    try await done
    #expect(await ann.json == bob.json)
  }
}
