import Foundation
import SampleModel
import TestSupport
import TidingsSync

/// The links of a simulation: a star, a ring or a mesh, and two viewers, of which one edits all the same.
final class Network {
  private struct Route {
    let devices: [Int]
    var wire: Wire?
  }

  private var random: SeededRandom
  private var routes: [Route]
  private let launches: () -> [Simulation.Launch]
  private let viewers: [Device<Board>]
  /// They may have lost edits that their viewers still have.
  private var relaunched: Set<Int> = []
  private var count: Int { launches().count }

  init(seed: Int, count: Int, launches: @escaping () -> [Simulation.Launch]) throws {
    (random, self.launches) = (SeededRandom(seed: seed), launches)
    let all = 0..<count
    let shapes = [
      all.dropFirst().map { [0, $0] }, all.map { [$0, ($0 + 1) % count] },
      all.flatMap { one in (0..<one).map { [one, $0] } },
    ]
    routes = (shapes[random.below(3)] + [[0, count], [1, count + 1]]).map { Route(devices: $0) }
    viewers = try (0..<2).map { _ in try Device("viewer", Board(), time: 2e9) }
  }

  private func replica(_ device: Int) -> Replica {
    device < count ? launches()[device].replica : viewers[device - count].replica
  }

  /// Connects, breaks or delivers, at random. A wire breaks at any point, so often in its first exchange.
  func step() throws {
    let index = random.below(routes.count)
    guard routes[index].wire != nil else { return connect(index) }
    switch random.below(12) {
    case 0: try disconnect(index)
    case 1 where routes[index].devices[1] == count + 1: viewers[1].model.name <- "defaced"
    default: for _ in 0...random.below(4) { try deliver(on: routes[index], from: random.below(2)) }
    }
  }

  private func connect(_ index: Int) {
    let devices = routes[index].devices
    let wire = Wire(replica(devices[0]), replica(devices[1]), canEdit: devices[1] < count)
    for side in [[0], [1], [0, 1]][random.below(3)] { wire.ends[side].link.start() }
    routes[index].wire = wire
  }

  private func disconnect(_ index: Int) throws {
    guard let wire = routes[index].wire.take() else { return }
    if wire.ends.contains(where: { $0.returnCount > 0 }) { throw fail("A delta went back.") }
    // The other link closes by being released.
    wire.ends[0].link.close()
  }

  /// Call this before a device is launched again.
  func disconnect(device: Int) throws {
    relaunched.insert(device)
    for index in routes.indices where routes[index].devices.contains(device) {
      try disconnect(index)
    }
  }

  private func deliver(on route: Route, from side: Int) throws {
    let (wire, target) = (route.wire!, route.devices[1 - side])
    guard let data = wire.ends[side].queue.first else { return }
    let own = target < count ? launches()[target].ownSites : []
    if data.edits.contains(where: { own.isSuperset(of: $0.keys) }) {
      throw fail("A delta came round to its author.")
    }
    let (isFromViewer, version) = (route.devices[side] >= count, replica(target).version)
    do { try wire.deliver(from: side) } catch let error as ReplicaError {
      let mayHaveNews =
        route.devices[side] == count + 1 || isFromViewer && relaunched.contains(target)
      guard error.kind == .readOnly && mayHaveNews else { throw error }
    }
    if isFromViewer && replica(target).version != version {
      throw fail("A viewer changed a replica.")
    }
  }

  /// Connects all, and delivers until they are quiet. Returns the viewer that has only watched.
  func settle() throws -> Device<Board> {
    for index in routes.indices where routes[index].wire == nil { connect(index) }
    for _ in 0..<20_000 {
      guard let route = routes.filter({ !$0.wire!.isQuiet }).randomElement(using: &random) else {
        for index in routes.indices { try disconnect(index) }
        return viewers[0]
      }
      try deliver(on: route, from: random.below(2))
    }
    throw fail("The links never fall quiet.")
  }

  private func fail(_ text: String) -> Simulation.Failure { .init(description: text) }
}
