import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

/// Has `board` answer each change of its votes that has come from elsewhere with one more, up to `limit`.
private func answering(_ board: Board, upTo limit: Int = .max) -> Person {
  let person = Person()
  person.observe(board.look.votes) { [unowned board] update, author in
    if author is Collaborator && update.new < limit { board.look.votes.value += 1 }
  }
  return person
}

struct EchoTests {
  @Test func linkedHandlersStopAndTheLastAnswerGoesWithTheNextEdit() throws {
    let (ann, bob) = try pair()
    let wire = try Wire(ann, bob)
    let handlers = [ann, bob].map { answering($0.model) }
    ann.look.votes <- 1
    #expect(try diagnostics(of: wire.drain) == [.runaway])
    #expect([ann, bob].map(\.look.votes.value) == [9, 10])
    for handler in handlers { handler.stopObserving() }
    bob[1].title <- "next"
    try wire.drain()
    #expect(ann.json == bob.json && ann.look.votes.value == 10)
  }

  @Test func lastAnswerGoesWithACatchUpToAllLinks() throws {
    let (ann, bob) = try pair()
    let (wire, cy) = (try Wire(ann, bob), try Device("cy", Board(), time: 3000))
    let handlers = [ann, bob].map { answering($0.model) }
    ann.look.votes <- 1
    _ = try diagnostics(of: wire.drain)
    for handler in handlers { handler.stopObserving() }
    try [wire, try Wire(bob, cy)].drain()
    #expect([ann, bob, cy].map(\.look.votes.value) == [10, 10, 10])
  }

  @Test(arguments: [true, false]) func feedsThatStampEachChangeStopOverPlainDeltas(isDirect: Bool)
    throws
  {
    let (ann, bob) = try pair()
    var (mail, stamps) = ([(to: Replica, data: Data)](), 0)
    let (person, feeds) = (Person(), try [ann, bob].map { try ChangeFeed($0.model) })
    for (feed, (device, other)) in zip(feeds, [(ann, bob), (bob, ann)]) {
      person.observe(feed) { set in
        guard set.reason == .patch else { return }
        stamps += 1
        device.model.name <- "changed \(stamps)"
      }
      person.observe(device.replica) {
        if isDirect {
          try! other.replica.merge($0.data)
        } else {
          mail.append((other.replica, $0.data))
        }
      }
    }
    let reports = try diagnostics {
      ann[1].title <- "begins"
      while stamps < 100, let (replica, data) = mail.popLast() { try replica.merge(data) }
    }
    #expect(reports == [.runaway] && stamps == 9 && ann.model.name.value == "changed 8")
    for feed in feeds { person.stopObserving(feed) }
    bob[2].title <- "next"
    for (replica, data) in mail { try replica.merge(data) }
    #expect(ann.json == bob.json && ann.model.name.value == "changed 9")
    person.stopObserving()
  }

  @Test func answeringEveryEditOfAnotherIsNoLoop() throws {
    let (ann, bob) = try pair()
    let (wire, handler) = (try Wire(ann, bob), answering(bob.model))
    let reports = try diagnostics {
      for _ in 0..<50 {
        ann.look.votes.value += 1
        try wire.drain()
      }
    }
    #expect(reports == [] && [ann, bob].map(\.look.votes.value) == [100, 100])
    extendLifetime(handler)
  }

  @Test func receivingAndEditingInOneBatchIsNoLoop() throws {
    let (ann, bob) = try pair()
    let wire = try Wire(ann, bob)
    let reports = try diagnostics {
      for turn in 0..<40 {
        try withBatch {
          try wire.deliver(from: 1 - turn % 2)
          [ann, bob][turn % 2].look.votes.value += 1
        }
        #expect(wire.ends[turn % 2].queue.count == 1)
      }
    }
    #expect(reports == [] && bob.look.votes.value == 40)
  }

  enum Answerer: CaseIterable { case willChange, derived, typing }

  @Test(arguments: Answerer.allCases) func everyKindOfHandlerIsCutOff(kind: Answerer) throws {
    let (ann, bob) = try pair()
    let (wire, person, socket) = (try Wire(ann, bob), Person(), Messenger<Int>())
    var (count, sources) = (0, [Derived<String>]())
    for device in [ann, bob] {
      let (heard, answered) = device === ann ? (1, 2) : (2, 1)
      func answer() {
        count += 1
        if kind == .typing { device.type("x", at: 0) }
        if count < 100 { device[answered].title <- "answer \(count)" }
      }
      let title = device[heard].title
      sources.append(Derived { title.value })
      switch kind {
      case .willChange: person.observe(title.willChange) { _ in answer() }
      case .derived: person.observe(sources.last!) { _ in answer() }
      case .typing: person.observe(title) { _ in answer() }
      }
    }
    // The messages come in a handler too.
    person.observe(socket) { try! wire.deliver(from: $0) }
    ann[2].title <- "begins"
    #expect(
      diagnostics { while !wire.isQuiet { for side in 0..<2 { socket.send(side) } } } == [.runaway])
    #expect(count == 9)
    person.stopObserving()
  }

  @Test func exchangesThatEndByThemselvesAreLeftAloneAlsoInABurst() throws {
    let (ann, bob) = try pair()
    let (wire, person) = (try Wire(ann, bob), Person())
    for device in [ann, bob] {
      person.observe(eachOf: device.cards, source: \.title) { card, update, author in
        if author is Collaborator && update.new.count < 6 { card.title.value += "!" }
      }
    }
    ann.cards <- (10..<60).map { Card(id: $0) }
    try wire.drain()
    for card in ann.cards.value { card.title <- "!" }
    #expect(try diagnostics(of: wire.drain) == [])
    #expect(ann.json == bob.json && ann.cards.value.allSatisfy { $0.title.value == "!!!!!!" })
  }

  @Test func roomFullOfAnsweringClientsFallsQuietSoon() throws {
    let server = try Device("server", Board())
    let clients = try (0..<6).map { try Device("client \($0)", Board(), time: 2000) }
    let (wires, handlers) = (
      try clients.map { try Wire(server, $0) }, clients.map { answering($0.model) }
    )
    clients[0].look.votes <- 1
    #expect(Set(try diagnostics(of: wires.drain)) == [.runaway])
    // Five answers to each, for eight rounds, would be half a million.
    #expect(server.look.votes.value < 300)
    extendLifetime(handlers)
  }
}

@MainActor struct AsyncEchoTests {
  @Test func handlersStopThroughAFolderAndAFlushSavesTheLastAnswer() async throws {
    let (scratch, events) = (try Scratch(), Shared([Diagnostic.Kind]()))
    let stations = try ["ann", "bob"].map { try Station($0, in: scratch) }
    let handlers = stations.map { answering($0.board) }
    stations[0].board.look.votes <- 1
    await Diagnostics.withHandler({ report in events.update { $0.append(report.kind) } }) {
      for _ in 0..<20 { for station in stations { await station.folder.tick() } }
    }
    #expect(events.value == [.runaway] && stations.map(\.board.look.votes.value) == [9, 10])
    #expect(stations.map(\.folder.status.value) == [.saved, .unsaved])
    for handler in handlers { handler.stopObserving() }
    try await stations[1].folder.flush()
    #expect(try Station("reader", in: scratch).board.look.votes.value == 10)
  }
}
