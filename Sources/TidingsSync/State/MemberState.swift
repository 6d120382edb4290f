/// What a replica keeps of one Var or list. A subclass has the rules for one `Shape`.
class MemberState {
  /// The document holds both.
  unowned(unsafe) final let owner: ContainerState
  @exclusivity(unchecked) final var key: Key
  final let shape: Shape
  /// Stands for it in its owner's `editedMembers`.
  final var bit: UInt64 = 0
  /// The tick of the first merge that the model doesn't show yet.
  final var unshownSince: Int?
  /// Whether that is more than single edits can tell, so that the whole value must be set.
  final var needsWholeValue = false
  /// The field that it is shown in, and what the `Recorder` has to know of that.
  @exclusivity(unchecked) final var binding = MemberBinding()

  required init(_ key: Key, _ shape: Shape, of owner: ContainerState) {
    (self.key, self.shape, self.owner) = (key, shape, owner)
  }

  static func make(_ key: Key, _ shape: Shape, of owner: ContainerState) -> MemberState {
    switch shape {
    case .value: ValueState(key, shape, of: owner)
    case .counter: CounterState(key, shape, of: owner)
    case .set, .dictionary: KeyedState(key, shape, of: owner)
    case .text: TextState(key, shape, of: owner)
    case .values: ValueListState(key, shape, of: owner)
    case .elements, .child: ElementListState(key, shape, of: owner)
    }
  }

  final var document: Document { owner.document }
  final var sites: Sites { owner.document.sites }

  /// The value that has won, as it is saved. Nil for containers.
  var json: JSON? { nil }
  /// Whether anyone has set it.
  var wasSet: Bool { false }
  /// The values that have lost, and that nobody has dealt with.
  var losses: [Loss] { [] }
  /// Whether there may be any.
  var isContested: Bool { false }
  /// The edit that has given it its first value.
  var origin: Dot? { nil }

  /// The site that is taken for the author of its whole value.
  var lastSite: Int {
    var edit: Dot?
    forEachEdit { if sites.isEdit($0) { edit = $0 } }
    return (edit ?? origin ?? owner.definition?.stamp.dot ?? .none).site
  }

  /// Takes a Var's first value.
  func seed(_ json: JSON, wasSet: Bool, by birth: Birth) {}
  /// Says whether the model has something new to show.
  func join(_ record: MemberRecord, _ join: Join) -> Bool { false }
  /// Fills in what the other side lacks, and says whether there is any.
  func export(to record: MemberRecord, _ cut: Cut) -> Bool { false }
  /// Visits, at the least, the last edit of each site that still matters here.
  func forEachEdit(_ visit: (Dot) -> Void) {}
  /// Drops what the private start says in vain, and tells whether anything of it is left.
  func yield(_ start: Int) -> Bool { false }
  func dismiss(_ loss: Loss, in change: Change) {}
  /// The whole value, as it would be if `loss` had won.
  func json(with loss: Loss) -> JSON? { loss.value }
}

/// A value that has lost to another.
struct Loss {
  let dot: Dot
  let value: JSON?
  /// Which key, row or base it is about.
  var part: UInt64 = 0
  var isRemoved = false
}
