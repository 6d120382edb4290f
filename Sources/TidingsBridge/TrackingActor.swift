/// The actor that a tracker runs on, which is the caller's unless you name another.
///
/// It is `any Actor`. Its name is what the compiler prints where the caller has no actor.
public typealias `an actor: add @MainActor, or use Tracker.manual` = any Actor
