import Foundation

extension Replica {
  /// Keeps this replica equal with the one at the other end of a channel, such as a WebSocket.
  ///
  /// ```swift
  /// let link = replica.link { data in socket.send(data) }
  /// socket.onMessage = { data in try link.receive(data) }
  /// ```
  ///
  /// The channel must deliver whole messages, in order. Make a new link for each connection, and store it.
  ///
  /// - Parameters:
  ///   - canEdit: False if the other side may only watch.
  ///   - isolation: The model's actor, on whose next turn the link sends its first message. With none, see ``Link/start()``.
  ///   - send: Gives a message to the channel. It is called on the model's actor, and never from inside this call.
  /// - Returns: The link, which holds the replica and `send` until it is closed or released.
  public func link(
    canEdit: Bool = true, isolation: isolated (any Actor)? = #isolation,
    send: @escaping (Data) -> Void
  ) -> Link {
    let link = Link(Peer(canEdit: canEdit, send: send), of: self)
    // Only a turn of the model's own actor touches it.
    let weakLink = ConfinedWeak(link)
    if let isolation { Home(isolation).enqueue { weakLink.object?.start() } }
    return link
  }

  /// One end of a connection between two replicas. Get one from ``Replica/link(canEdit:isolation:send:)``.
  ///
  /// It belongs to its replica's actor or task.
  public final class Link {
    private var ends: (peer: Peer, replica: Replica)?

    fileprivate init(_ peer: Peer, of replica: Replica) {
      ends = (peer, replica)
      replica.synchronizer.hub.add(peer)
    }

    /// Sends the first message now, unless that has gone.
    ///
    /// It also goes on the actor's next turn, with the next change, or in answer to the other side's. So this is needed
    /// only where neither side is on an actor.
    public func start() { ends?.replica.synchronizer.flushLinks() }

    /// Takes a message from the other end, and merges the edits in it. A closed link ignores it.
    ///
    /// - Throws: A ``ReplicaError`` that names the cause. The replica has not changed, and the link stays open.
    public func receive(_ data: Data, isolation: isolated (any Actor)? = #isolation) throws {
      guard let (peer, replica) = ends else { return }
      try replica.synchronizer.receive(data, from: peer, isolation: isolation)
    }

    /// Ends the link, as releasing it does. The next one brings what has been missed.
    public func close() { ends.take()?.peer.send = nil }
  }
}
