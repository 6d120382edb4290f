/// A Var's update that waits for the end of a batch, and takes in the changes that follow it.
@usableFromInline
final class HeldUpdate<Value>: WaitingMessage {
  private let old: Value
  /// Nil during a change in place.
  private var new: Value?
  /// Set once changes have merged, since they may then have cancelled each other out.
  private var areEqual: ((Value, Value) -> Bool)?

  init(_ update: Update<Value>, from author: AnyAuthor, on channel: Channel) {
    (old, new) = (update.old, update.new)
    super.init(from: author, sentAt: channel.now, on: channel)
  }

  override var canMerge: Bool { true }

  func letGoOfNewValue() { extendLifetime(new.take()) }

  @usableFromInline
  func extend(to value: Value, areEqual: @escaping (Value, Value) -> Bool) {
    self.areEqual = areEqual
    extendLifetime(exchange(&new, with: value))
  }

  override func deliver() {
    if let new, areEqual?(old, new) != true {
      return deliver(Update(old, new), isMerged: areEqual != nil)
    }
    #if DEBUG
      Tracer.remark(
        "merged with later changes that lead back to an equal value, so nothing is sent")
    #endif
  }
}
