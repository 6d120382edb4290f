/// The edits that one author made to a model in one action: the message of a ``ChangeFeed``.
///
/// ```swift
/// observer.observe(feed) { set in print(set.reason, set.edits.map(\.path)) }
/// ```
public struct ChangeSet {
  /// Why the edits were made.
  public enum Reason: Hashable, Sendable {
    /// Someone set Vars or edited lists.
    case edit
    /// A step was undone.
    case undo
    /// A step was redone.
    case redo
    /// The model was restored from a document.
    case restore
    /// A patch was applied.
    case patch
  }

  /// A change of one Var or list.
  public struct Edit {
    let record: Record

    /// The property names that lead to it, with ids in lists, such as `cards[7].title`.
    public var path: String { record.target.route.path }

    /// The container whose member was edited, or nil once that has died.
    public var container: (any VarContainer)? { record.target.route.last?.node.container }

    /// The key that the member is saved under, which is its name unless an option gives another.
    public var key: String { record.target.route.last!.field.key }

    /// The update, or nil if the edit is not one of `variable`.
    public func update<Value>(of variable: Variable<Value>) -> Update<Value>? {
      record.target.source === variable ? (record as? VarRecord<Value>)?.update : nil
    }

    /// The change, or nil if the edit is not one of `list`.
    public func change<Element>(of list: VarList<Element>) -> ListChange<Element>? {
      record.target.source === list ? (record as? ListRecord<Element>)?.change : nil
    }
  }

  /// The edits, in the order they were made. Adjacent ones of one Var or list have merged.
  public private(set) var edits: [Edit]

  /// Why they were made.
  public private(set) var reason: Reason

  init(edits: [Edit], reason: Reason) { (self.edits, self.reason) = (edits, reason) }
}

extension ChangeSet: MergingMessage, MergesInPairs {
  /// Adds the edits of `later`. If the two reasons differ, the reason becomes `.edit`.
  public mutating func merge(_ later: ChangeSet) {
    var added = later.edits[...]
    if let last = edits.last?.record, let next = added.first?.record, last.member === next.member {
      edits[edits.count - 1] = Edit(record: .merged([last, next]))
      added.removeFirst()
    }
    edits += added
    if reason != later.reason { reason = .edit }
  }
}

#if DEBUG
  extension ChangeSet: Worded {
    package var wording: String { "\(reason) of " + Wording.list(edits) { Wording.cut($0.path) } }
  }
#endif
