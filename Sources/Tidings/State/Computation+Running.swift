/// Whether a computation is recording the caller's reads. Every read of a Var asks this.
@usableFromInline
func isRecordingReads() -> Bool {
  ThreadState.borrowed { $0.reader != nil && $0.readerDepth == $0.depth }
}

/// Ends the recording of the computation that is running, whose closure has returned.
@usableFromInline
func stopRecordingReads() { ThreadState.borrowed { $0.reader = nil } }

/// The pull side of the graph: recording reads, and running only what has changed.
extension Computation {
  /// The computation whose closure is running. Handlers that it triggers run at a greater depth, so
  /// their reads are not its own (V5).
  package static var current: Computation? {
    isRecordingReads() ? ThreadState.borrowed { $0.reader?.object } : nil
  }

  /// Whether it follows tracked models and trackers as well as Vars.
  package var followsModels: Bool { scheduler != nil }

  // MARK: Recording

  /// Makes `source` an input of the current run.
  package func record(_ source: Dependency, upstream: Computation? = nil) {
    // Most runs read what the last one did, in the same order, and so keep their subscriptions.
    let isExpected = readCount < inputs.count && inputs[readCount].source === source
    source.locked {
      guard exchange(&source.lastRun, with: run) != run else { return }
      if !isExpected {
        let subscription = source.subscribe(self)
        inputs.append(
          Input(source: source, upstream: upstream, subscription: subscription, version: .max))
        inputs.swapAt(readCount, inputs.count - 1)
      }
      inputs[readCount].version = source.version
      runHistory.merge(source.history)
      readCount += 1
    }
  }

  /// Makes another computation, which has just been refreshed, an input of the current run.
  func record(computed upstream: Computation) {
    guard upstream !== self else { return }
    record(upstream, upstream: upstream)
    // It changed one of its own inputs, and has told only those who were subscribed by then.
    if upstream.isStale && !upstream.isRefreshing {
      Invalidation.spread(Change(author: nil, isEarly: false, isFromModel: false)) {
        $0.append(self)
      }
    }
  }

  func dropInputs(from first: Int) {
    while inputs.count > first {
      let input = inputs.removeLast()
      input.source.locked {
        runHistory.merge(input.source.history)
        input.source.unsubscribe(input.subscription)
      }
    }
  }

  // MARK: Refreshing

  /// A computation whose inputs are being checked.
  private struct Check {
    let node: Computation
    let owner: any ComputationOwner
    var mustRun: Bool
    var index = 0

    /// Moves past the current input, which is up to date.
    mutating func compareVersion() {
      let source = node.inputs[index].source
      let (version, history) = source.locked { (source.version, source.history) }
      // A result may be the same because one author undid what another did, and that counts (V6).
      node.locked { node.history.merge(history) }
      mustRun = version != node.inputs[index].version
      index += 1
    }
  }

  /// Runs the closure if anything it read has changed. Messages that closures send are held until
  /// all are done, so that no handler sees the graph half updated.
  package func refresh(for owner: any ComputationOwner) {
    guard !isRefreshing, let mustRun = claimIfStale() else { return }
    ThreadState.borrowed { thread in
      thread.hold()
      if mustRun || hasFirstInputChanged || hasChangedInput(owner, on: thread) {
        execute(owner, on: thread)
      }
      isRefreshing = false
      thread.releaseHold()
    }
  }

  /// Marks a stale node as fresh and refreshing, and returns whether it must run regardless.
  private func claimIfStale() -> Bool? {
    locked {
      guard exchange(&staleness, with: .fresh) != .fresh else { return nil }
      isRefreshing = true
      return exchange(&mustRun, with: false)
    }
  }

  /// The commonest case, answered without the general walk.
  private var hasFirstInputChanged: Bool {
    guard !inputs.isEmpty, inputs[0].upstream == nil else { return false }
    let (source, seen) = (Borrowed(inputs[0].source), inputs[0].version)
    return source { source in source.locked { source.version } } != seen
  }

  /// Refreshes inputs in the order they were read, and stops at the first that changed: the closure
  /// may no longer read the rest. An explicit stack keeps long chains off the call stack.
  @inline(never)
  private func hasChangedInput(_ owner: any ComputationOwner, on thread: ThreadState) -> Bool {
    var check = Check(node: self, owner: owner, mustRun: false)
    var downstream: [Check] = []
    while true {
      if !check.mustRun && check.index < check.node.inputs.count {
        guard let upstream = check.node.inputs[check.index].upstream else {
          check.compareVersion()
          continue
        }
        guard let owner = upstream.owner, !upstream.isRefreshing else {
          // It has died, or this is a cycle. Running the closure finds out what that means.
          check.mustRun = true
          continue
        }
        if let mustRun = upstream.claimIfStale() {
          downstream.append(check)
          check = Check(node: upstream, owner: owner, mustRun: mustRun)
        } else {
          check.compareVersion()
        }
      } else {
        guard let next = downstream.popLast() else { return check.mustRun }
        if check.mustRun { check.node.execute(check.owner, on: thread) }
        check.node.isRefreshing = false
        check = next
        check.compareVersion()
      }
    }
  }

  private func execute(_ owner: any ComputationOwner, on thread: ThreadState) {
    let outerReader = exchange(&thread.reader, with: Borrowed(self))
    let outerDepth = exchange(&thread.readerDepth, with: thread.depth)
    run = Moment.next()
    readCount = 0
    let isChanged = owner.execute()
    thread.reader = outerReader
    thread.readerDepth = outerDepth
    finishRun(isChanged: isChanged)
  }

  @inline(never)
  private func finishRun(isChanged: Bool) {
    if inputs.count > readCount {
      // An input that is dropped while stale never runs, so it has not collected its changes.
      for case let upstream? in inputs[readCount...].map(\.upstream) where upstream.isStale {
        upstream.gatherHistory()
      }
      dropInputs(from: readCount)
    }
    locked {
      history.merge(runHistory)
      if isChanged { version += 1 }
    }
  }
}
