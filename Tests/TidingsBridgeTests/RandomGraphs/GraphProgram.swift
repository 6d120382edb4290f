import TidingsBridge

/// A random program of Deriveds, trackers, tracked bodies and `withTracking` calls. It compares all
/// that they give with a `PlainGraph`, and notes each difference in `faults`.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
@MainActor final class GraphProgram {
  /// An observation or a body.
  private final class Follower {
    let formula: Formula
    var handle: ObservationHandle?
    var last: Item?
    var isBody = false
    /// Whether it hears of changes only when it is flushed.
    var isManual = false
    /// What it has read at every step of the open batch, if it began that up to date.
    var steadyReads: Set<PlainGraph.Read>?

    init(_ formula: Formula) { self.formula = formula }
  }

  private struct Source {
    let messenger: Messenger<Update<Item>>
    let read: () -> Item
    let node: Node
    var flush: (() -> Void)?
  }

  private(set) var faults: [String] = []
  private(set) var creditCount = 0

  private var random: SeededRandom
  private let people = [Person("ann"), Person("bob")]
  private let observer = Person()
  private let leaves = Leaves()
  private var plain = PlainGraph(leaves: Array(repeating: Item(), count: Leaves.inputCount))
  private var sources: [Source] = []
  private var followers: [Follower] = []
  private var oneShots: [(reads: Set<Int>, calls: Shared<Int>)] = []
  /// Whether bodies write to Vars, which leaves open who is credited.
  private let hasWriters: Bool
  /// A tracker that recomputes inside another closure leaves its registrations with Observation in
  /// that closure too. That may cost an extra run, and its author.
  private let mayRunExtra = ObservationSupport.isEnabled
  /// Whether nothing waits for a turn.
  private var isQuiet = true
  private var storeCount = 0
  /// The open batches' authors, and the edits and all authors of the outermost one.
  private var authors: [Person] = []
  private var edits: [(leaf: Int, author: Person)] = []
  private var batchAuthors: Set<String> = []

  init(seed: Int) {
    random = SeededRandom(seed: seed)
    hasWriters = seed % 3 == 0
  }

  func run() async {
    for _ in 0..<4 { addSource() }
    for _ in 0..<2 { observe() }
    addBody()
    for _ in 0..<20 {
      step()
      if pick(3) == 0 { await takeTurn() }
      if isQuiet { checkFollowers() }
    }
    await takeTurn()
    checkFollowers()
    observer.stopObserving()
  }

  private func takeTurn() async {
    if !isQuiet { await nextTurn() }
    isQuiet = true
  }

  private func pick(_ count: Int) -> Int { random.below(count) }

  private func expect(_ condition: Bool, _ fault: @autoclosure () -> String) {
    if !condition { faults.append(fault()) }
  }

  private func step() {
    switch pick(24) {
    case 0..<8: set()
    case 8..<14 where authors.count < 2: batch()
    case 14: addSource()
    case 15, 16: observe()
    case 17: addBody()
    case 18: addOneShot()
    case 19: followers[pick(followers.count)].handle?.cancel()
    case 20: pauseOrResume()
    case 21: flush()
    default:
      let index = pick(sources.count)
      let (got, wanted) = (sources[index].read(), plain.evaluate(plain.nodes[index]).item)
      expect(got.isSame(as: wanted), "read \(got), not \(wanted)")
    }
    if let broken = sources[pick(sources.count)].node.checkInvariants() { faults.append(broken) }
  }

  // MARK: Changing

  private func set() {
    let leaf = pick(Leaves.inputCount)
    var item = Item(id: pick(3), note: pick(2))
    if leaf < Leaves.firstVariable { item = Item(id: (plain.leaves[leaf].id + 1 + pick(2)) % 3) }
    if authors.isEmpty { isQuiet = false }
    if let author = authors.last, item != plain.leaves[leaf] { edits.append((leaf, author)) }
    store(item, in: leaf)
  }

  private func store(_ item: Item, in leaf: Int) {
    let isChange = !exchange(&plain.leaves[leaf], with: item).isSame(as: item)
    if isChange { storeCount += 1 }
    for follower in followers {
      follower.steadyReads?.formIntersection(plain.evaluate(follower.formula).reads)
    }
    leaves.set(leaf, to: item)
    oneShots.removeAll { reads, calls in
      let isDue = isChange && reads.contains(leaf)
      let mayBeExtra = mayRunExtra && calls.value == 1
      expect(calls.value == (isDue ? 1 : 0) || mayBeExtra, "\(calls.value) calls for leaf \(leaf)")
      return calls.value > 0
    }
  }

  private func batch() {
    let author = people[pick(2)]
    if authors.isEmpty {
      (edits, batchAuthors) = ([], [])
      for follower in followers where isQuiet && !hasWriters && !follower.isManual {
        let isPaused = follower.handle?.isPaused == true
        follower.steadyReads = isPaused ? nil : plain.evaluate(follower.formula).reads
      }
    }
    batchAuthors.insert(author.name)
    withBatch(as: author) {
      authors.append(author)
      for _ in 0...pick(4) { step() }
      authors.removeLast()
    }
    if authors.isEmpty { for follower in followers { follower.steadyReads = nil } }
  }

  private func pauseOrResume() {
    let follower = followers[pick(followers.count)]
    guard follower.isBody else { return }
    follower.handle?.isPaused.toggle()
    follower.steadyReads = nil
    if authors.isEmpty { isQuiet = false }
  }

  private func flush() {
    guard authors.isEmpty else { return }
    for source in sources { source.flush?() }
    checkFollowers(manual: true)
  }

  // MARK: Building

  private func formula(forDerived: Bool = false) -> Formula {
    func operand() -> Operand {
      let nodes = sources.indices.filter { !forDerived || !sources[$0].node.isShared }
      if !nodes.isEmpty && pick(2) == 0 { return .node(nodes[pick(nodes.count)]) }
      let first = forDerived ? Leaves.firstVariable : 0
      return .leaf(first + pick(plain.leaves.count - first))
    }
    switch pick(4) {
    case 0: return .note(operand())
    case 1: return .choice(operand(), operand(), operand())
    default: return .mix(operand(), operand())
    }
  }

  /// A closure that computes `formula` from the library's values, at most once for each change.
  private func closure(_ formula: Formula, isDerived: Bool = false) -> () -> Item {
    var lastRun = -1
    return { [unowned self] in
      let isDue = exchange(&lastRun, with: storeCount) != storeCount
      expect(isDue || mayRunExtra && !isDerived, "a closure ran for no change")
      return formula.evaluate { operand in
        switch operand {
        case .leaf(let index): leaves[index]
        case .node(let index): sources[index].read()
        }
      }
    }
  }

  private func addSource() {
    let kind = pick(5)
    let formula = formula(forDerived: kind < 2)
    if kind < 2 {
      let derived = Derived(closure(formula, isDerived: true))
      sources.append(
        Source(messenger: derived, read: { derived.value }, node: derived.computed.node))
    } else {
      let tracker = kind == 2 ? Tracker.manual(closure(formula)) : Tracker(closure(formula))
      sources.append(
        Source(
          messenger: tracker, read: { tracker.value }, node: tracker.computed.node,
          flush: kind == 2 ? { tracker.flush() } : nil))
    }
    plain.nodes.append(formula)
  }

  private func observe() {
    let index = pick(sources.count)
    let (source, follower) = (sources[index], Follower(plain.nodes[index]))
    follower.isManual = source.flush != nil
    follower.last = plain.evaluate(follower.formula).item
    // A new observation ends the merge, and what it cuts short has an author of its own.
    for other in followers where !other.isBody { other.steadyReads = nil }
    let transform = pick(2) == 0 ? source.messenger.map { $0 } : source.messenger
    follower.handle = observer.observe(transform) { [unowned self] update, author in
      withExtendedLifetime(transform) {}
      expect(update.old == follower.last && update.isChange, "\(update) is out of line")
      follower.last = update.new
      check(author, of: follower)
    }
    followers.append(follower)
  }

  private func addBody() {
    let follower = Follower(formula())
    let compute = closure(follower.formula)
    let output = hasWriters ? plain.leaves.count : nil
    if hasWriters {
      plain.leaves.append(Item())
      leaves.addOutput()
    }
    follower.isBody = true
    follower.handle = observer.track(leaves) { [unowned self] event, _ in
      let item = compute()
      follower.last = item
      check(event.author, of: follower)
      if let output { store(item, in: output) }
    }
    followers.append(follower)
    // Its first run is a handler inside the batch.
    batchAuthors.insert("a body")
  }

  private func addOneShot() {
    let (formula, calls) = (formula(), Shared(0))
    let item = withTracking(closure(formula)) { calls.update { $0 += 1 } }
    let wanted = plain.evaluate(formula)
    expect(item.isSame(as: wanted.item), "withTracking gave \(item), not \(wanted.item)")
    oneShots.append((Set(wanted.reads.map(\.leaf)), calls))
  }

  // MARK: Checking

  /// V6: no edit of something that is read throughout is hidden, and a sole author is credited.
  private func check(_ author: AnyAuthor, of follower: Follower) {
    guard let reads = follower.steadyReads?.map(\.leaf) else { return }
    let editors = Set(edits.filter { reads.contains($0.leaf) }.map(\.author.name))
    if let credited = author as? Person {
      creditCount += 1
      expect(editors.isSubset(of: [credited.name]), "\(credited.name) hides \(editors)")
    } else {
      expect(
        editors.isEmpty || batchAuthors.count > 1 || mayRunExtra, "\(editors) was not credited")
    }
  }

  private func checkFollowers(manual: Bool = false) {
    for follower in followers where follower.isManual == manual {
      guard let handle = follower.handle, handle.isActive, !handle.isPaused else { continue }
      let wanted = plain.evaluate(follower.formula).item
      let isRight = follower.isBody ? follower.last?.isSame(as: wanted) : follower.last == wanted
      expect(isRight == true, "stayed at \(String(describing: follower.last)), not \(wanted)")
    }
  }
}
