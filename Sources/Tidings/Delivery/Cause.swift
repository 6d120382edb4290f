/// The chain of work that led to a piece of work, in a few words. It tells a feedback loop from
/// work that is merely wide, repeated or long (D6).
package struct Cause {
  /// Finds the loops in a sequence of targets by Brent's method: it remembers one target, and moves
  /// on to a later one each time the sequence has doubled in length without coming back to it.
  private struct Trail {
    var landmark: UInt = 0
    var landmarkStep: Int32 = 0
    var steps: Int32 = 0
    var laps: Int32 = 0

    /// Returns the length of the lap that this step closes, or zero.
    @inline(__always)
    mutating func step(to target: UInt, isReturn: Bool) -> Int32 {
      steps &+= 1
      let lap = isReturn || target == landmark ? steps &- landmarkStep : 0
      if lap > 0 || steps >= landmarkStep &* 2 {
        (landmark, landmarkStep, laps) = (target, steps, lap > 0 ? laps &+ 1 : 0)
      }
      return lap
    }
  }

  /// How much self-fed work one outermost send may cause, and how long a chain may be.
  package static var budget: Int { 1_000_000 }
  /// How often a closure that feeds itself may run in one batch.
  package static var runLimit: Int { 100 }
  /// How many turns of an actor a loop may take.
  package static var turnLimit: Int { 50_000 }

  package var origin = Origin()
  #if DEBUG
    /// The same chain, as `Inspector` shows it.
    package var event: Event?
  #endif
  private var trail = Trail()
  private var lap: Int32 = 0
  /// The steps that only a store of an equal value caused.
  private var quietTrail = Trail()
  private var turns: Int32 = 0
  /// How many costly steps this one has led to so far.
  var width: Int32 = 0
  /// Whether only a store of an equal value caused this step.
  package private(set) var isQuiet = false
  /// Whether such stores keep a loop going. It then stops here, with no report (V7).
  package private(set) var isIdle = false

  /// How long the chain is.
  var steps: Int32 { trail.steps }

  /// The cause of work for `target` that this cause's work gives rise to. `isReturn` says that the
  /// target is known to be among its own causes.
  @inline(__always)
  package func leading(to target: UInt, isReturn: Bool = false, isQuiet: Bool = false) -> Cause {
    var next = self
    next.lap = next.trail.step(to: target, isReturn: isReturn)
    (next.isQuiet, next.width) = (isQuiet, 0)
    next.isIdle =
      isQuiet && next.quietTrail.step(to: target, isReturn: false) > 0 && next.quietTrail.laps > 1
    return next
  }

  /// What the step takes from a budget. One answer to oneself is not yet a loop, and a chain as long
  /// as the budget is taken for one.
  @inline(__always)
  func cost(of budget: Int) -> Int {
    trail.steps >= budget ? budget : trail.laps > 1 ? Int(lap) : 0
  }

  /// Notes that the work has waited for its actor's next turn.
  package mutating func passTurn() { turns += 1 }

  /// Whether a closure that is due for its `run`th run in a batch has been feeding itself.
  package func isRunaway(atRun run: Int) -> Bool {
    trail.steps >= Self.budget || run > Self.runLimit && lap > 0 && trail.laps >= Self.runLimit / 2
  }

  package var isRunawayThroughTurns: Bool {
    turns >= Self.turnLimit && trail.laps >= Self.runLimit
  }
}
