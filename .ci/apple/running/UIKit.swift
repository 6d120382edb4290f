// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

// A table view that only counts its rows, and checks a batch update against its controller's count.
// Its signatures were written from memory.

public struct IndexPath {
  let row: Int

  public init(row: Int, section: Int) { self.row = row }
}

@MainActor open class UITableViewController {
  public private(set) lazy var tableView: UITableView! = UITableView(self)

  public init() {}

  open func viewDidLoad() {}
  open func tableView(_ tableView: UITableView, numberOfRowsInSection section: Int) -> Int { 0 }
}

@MainActor public final class UITableView {
  public enum RowAnimation { case automatic, none }

  /// What the table was told, such as "delete 2".
  public private(set) var calls: [String] = []
  private unowned let controller: UITableViewController
  private var count = 0

  fileprivate init(_ controller: UITableViewController) { self.controller = controller }

  private var controllersCount: Int { controller.tableView(self, numberOfRowsInSection: 0) }

  public func reloadData() { count = controllersCount }

  public func performBatchUpdates(_ updates: () -> Void) {
    precondition(count == controllersCount, "The rows changed before the batch update.")
    updates()
    precondition(count == controllersCount, "The batch update doesn't add up.")
  }

  public func deleteRows(at paths: [IndexPath], with animation: RowAnimation) {
    count -= paths.count
    calls += paths.map { "delete \($0.row)" }
  }

  public func insertRows(at paths: [IndexPath], with animation: RowAnimation) {
    count += paths.count
    calls += paths.map { "insert \($0.row)" }
  }

  public func moveRow(at path: IndexPath, to newPath: IndexPath) {
    calls.append("move \(path.row) to \(newPath.row)")
  }

  public func reloadRows(at paths: [IndexPath], with animation: RowAnimation) {
    calls += paths.map { "reload \($0.row)" }
  }
}
