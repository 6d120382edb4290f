/// What became of a post to a ``Mailbox``.
public enum PostResult: Sendable {
  /// The value will be delivered, unless the source or its actor dies first.
  case accepted
  /// The mailbox is at its capacity. The value was not taken.
  case full
  /// The source or its actor has died. The value was not taken.
  case closed
}

/// The way into a source from other threads.
///
/// ```swift
/// let inbox = Mailbox(setting: title, as: server)
/// Task.detached { inbox.post("From afar") }
/// ```
///
/// Make it on the source's actor. Each accepted post is delivered there once, in each poster's
/// order. A mailbox keeps no source, actor or author alive, except that a post holds the author that
/// it names until it is delivered.
public final class Mailbox<Value: Sendable>: @unchecked Sendable {
  // Invariant for Sendable: the first group is constant, and `deliver` runs only on the actor. The
  // second is guarded by this object's lock. The third is used only on the actor.

  private struct Post {
    let value: Value
    let author: AnyAuthor?
  }

  private let home: Home
  private let capacity: Int
  private let sourceLife: Lifetime
  /// Delivers some values, and says whether the source still lives.
  private let deliver: (ArraySlice<Post>) -> Bool
  #if DEBUG
    private let sourceLabel: Label
  #endif

  private var posted: [Post] = []
  /// Accepted and not yet delivered. While it is not zero, a turn is queued or running.
  private var pendingCount = 0
  private var isClosed = false
  private var hasReportedFull = false

  private var taken: ArraySlice<Post> = []

  /// Makes a mailbox whose posts `source` sends.
  ///
  /// - Parameters:
  ///   - source: The source, which must belong to the caller's actor.
  ///   - author: The author of the messages. If nil or dead, the source is.
  ///   - capacity: How many posts may wait at once.
  ///   - isolation: The actor to deliver on.
  public convenience init<Source: MessageSource<Value>>(
    to source: Source, as author: AnyAuthor? = nil, capacity: Int = 1_000_000,
    isolation: isolated any Actor = #isolation
  ) {
    self.init(source, author, capacity, Home(isolation)) { $0.send($1, from: $2) }
  }

  /// Makes a mailbox whose posts become the value of `variable`.
  ///
  /// - Parameters:
  ///   - variable: The Var, which must belong to the caller's actor.
  ///   - author: The author of the updates. If nil or dead, the Var is.
  ///   - capacity: How many posts may wait at once.
  ///   - isolation: The actor to deliver on.
  public convenience init(
    setting variable: Variable<Value>, as author: AnyAuthor? = nil, capacity: Int = 1_000_000,
    isolation: isolated any Actor = #isolation
  ) {
    self.init(variable, author, capacity, Home(isolation)) { $0.set($1, as: $2) }
  }

  private init<Source: MessageSource>(
    _ source: Source, _ author: AnyAuthor?, _ capacity: Int, _ home: Home,
    deliver: @escaping (Source, Value, AnyAuthor?) -> Void
  ) {
    self.home = home
    self.capacity = capacity
    #if DEBUG
      sourceLabel = source.erasedLabel
    #endif
    sourceLife = source.messenger.channel.lifetime
    let author = WeakAuthor(author)
    self.deliver = { [weak source] posts in
      guard let source else { return false }
      let author = author.object
      for post in posts { deliver(source, post.value, post.author ?? author) }
      return true
    }
  }

  /// Queues `value` for delivery by `author`, or by the mailbox's own author if that is nil. It can be
  /// called from any thread, and never waits for the actor.
  @discardableResult
  public func post(_ value: Value, as author: (any AnyObject & Sendable)? = nil) -> PostResult {
    let post = Post(value: value, author: author.map(keepable))
    var needsTurn = false
    var isFirstRefusal = false
    let result: PostResult = withLock(self) {
      if isClosed || sourceLife.hasEnded { return .closed }
      guard pendingCount < capacity else {
        isFirstRefusal = !exchange(&hasReportedFull, with: true)
        return .full
      }
      posted.append(post)
      pendingCount += 1
      needsTurn = pendingCount == 1
      return .accepted
    }
    if isFirstRefusal {
      #if DEBUG
        let name = "a Mailbox<\(Value.self)> of \(sourceLabel.text)"
      #else
        let name = "a Mailbox<\(Value.self)>"
      #endif
      Diagnostics.report(
        .mailboxFull,
        "\(name) refused a post, because \(capacity) are waiting. Check the "
          + "result of post(_:as:) and slow down, or raise the capacity.")
    }
    return needsTurn && !queueTurn() ? .closed : result
  }

  private func queueTurn() -> Bool {
    if home.enqueue({ self.takeTurn() }) { return true }
    close()
    return false
  }

  private func takeTurn() {
    if taken.isEmpty { taken = withLock(self, { exchange(&posted, with: []) })[...] }
    let posts = taken.prefix(Home.turnLength)
    taken = posts.count < taken.count ? taken.dropFirst(posts.count) : []
    guard deliver(posts) else { return close() }
    let hasMore = withLock(self) {
      pendingCount -= posts.count
      return pendingCount > 0
    }
    if hasMore { _ = queueTurn() }
  }

  /// No turn is queued or running, apart from the caller's, so `taken` is free to use.
  private func close() {
    taken = []
    let dropped = withLock(self) {
      isClosed = true
      return exchange(&posted, with: [])
    }
    withExtendedLifetime(dropped) {}
  }
}
