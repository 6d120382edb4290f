/// What the channel of a transform source knows about the way that messages reach it. It is used only
/// while that source lives.
protocol Conduit: AnyObject {
  /// The channel whose messages this one passes on.
  var origin: Channel? { get }

  /// Whether the source keeps its origin alive, as all but `weak()` do.
  var holdsOrigin: Bool { get }

  /// The transform source.
  var source: any MessageSource { get }

  /// Hears of each observation that begins here or further down, and of the source that it observes.
  var didAdd: ((ObservationHandle, any MessageSource) -> Void)? { get set }
}
