import Foundation
import TidingsSync

/// A server's replica with many links. Only the first has a replica at its other end, and the rest count what they get.
private final class Server {
  let (board, clientsBoard) = (ModelBoard(size: 1000), ModelBoard(size: 0))
  private var links: [Replica.Link] = []
  private var clientsLink: Replica.Link!
  /// For the last edit, how many links were sent something, and from how many different buffers.
  private(set) var (messageCount, bufferCount) = (0, 0)
  private var lastBuffer: UnsafeRawPointer?

  init(linkCount: Int) {
    let server = try! Replica(board, document: "board", as: "server")
    let client = try! Replica(clientsBoard, document: "board", as: "client")
    links = [server.link { [unowned self] in try! clientsLink.receive($0) }]
    clientsLink = client.link { [unowned self] in try! links[0].receive($0) }
    clientsLink.start()

    // What a replica that is up to date says first.
    var greeting = Data()
    let other = try! Replica(ModelBoard(size: 0), document: "board", as: "other")
    try! other.merge(server.data())
    other.link { greeting = $0 }.start()
    for _ in 1..<linkCount {
      links.append(server.link { [unowned self] in count($0) })
      try! links.last!.receive(greeting)
    }
  }

  private func count(_ data: Data) {
    let buffer = data.withUnsafeBytes { $0.baseAddress }
    (messageCount, bufferCount) = (messageCount + 1, bufferCount + (buffer == lastBuffer ? 0 : 1))
    lastBuffer = buffer
  }

  func edit(_ board: ModelBoard, _ number: Int) {
    (messageCount, bufferCount, lastBuffer) = (0, 0, nil)
    board.cards[number % 1000].title <- "title \(number)"
  }
}

func benchmarkLinks() async {
  let counts = [1, 100, 1000, 10_000]
  let servers = counts.map(Server.init)
  row("a server", "1,000 links", "10,000 links", "ratio")
  await compare("set it up, and greet each link", sizes: [1000, 10_000]) { count in
    { _ = Server(linkCount: count) }
  }
  print()
  var number = 0
  for isLocal in [true, false] {
    let contenders = servers.map { server -> (Work, Int) in
      let work: Work = {
        for _ in 0..<$0 {
          number += 1
          server.edit(isLocal ? server.board : server.clientsBoard, number)
        }
      }
      return (work, 50)
    }
    let times = await measure(contenders)
    row(
      isLocal ? "a title, set on the server" : "a title, set by a client", "time", "for each link",
      "encodings")
    for (index, count) in counts.enumerated().dropFirst() {
      precondition(servers[index].messageCount == count - 1)
      let each = (times[index] - times[0]) / Double(count - 1)
      row("\(count) links", time(times[index]), time(each), "\(servers[index].bufferCount)")
    }
    print()
  }
}
