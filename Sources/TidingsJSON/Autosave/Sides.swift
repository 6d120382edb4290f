// What an `Autosaver` drives. A file and a folder each have two sides, which share what passes between them under a lock:
//
//   model side, on the model's actor              disk side, on any thread, one call at a time
//   stage()     turns edits into plain values ──► work()  writes what is staged
//   takeNews()  changes the model             ◄──         and looks for what others have written

/// The part that touches the model.
package protocol ModelSide: AnyObject {
  /// Hands the edits so far to the disk side. It throws for those that it can't, and keeps them for the next call.
  func stage() throws(FileError)

  /// Deals with what the disk side has found, and says whether that has more to do then. `stage()` is called next.
  func takeNews(isolation: isolated (any Actor)?) -> Bool

  /// Whether all that there is to stage would only keep a loop going, and so is left for the next edit, flush or ending.
  var canWait: Bool { get }
}

extension ModelSide {
  package var canWait: Bool { false }
}

/// The part that touches the disk.
package protocol DiskSide: AnyObject, Sendable {
  func work(_ occasion: Occasion) -> DiskReport

  /// Whether something that was staged is not where it belongs.
  var isBehind: Bool { get }

  /// Whether more work would put something on disk that is nowhere there.
  var hasUnwritten: Bool { get }
}

/// Why the disk side is at work.
package enum Occasion {
  /// A second has passed, or the user has asked for a reload.
  case routine
  /// The user has asked for a flush, so also what others wrote must survive a power cut.
  case flush
  /// The object or the process is about to end. The model side can be asked, but the model must not change.
  case parting
  /// The model side can't be asked.
  case alone
}

/// What came of the disk side's work.
package struct DiskReport: Sendable {
  /// Whether the model side must take news and stage, before more work can be done.
  package var hasNews = false
  package var saveFailure: FileError?
  package var readFailure: FileError?
  /// What the user is to be told once.
  package var notes: [(kind: Diagnostic.Kind, text: String)] = []

  package init() {}
}
