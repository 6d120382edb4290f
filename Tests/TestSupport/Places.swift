import Foundation

/// Gives names to the lines on which a test's observations begin, so that it can spell out a whole trace.
package final class Places {
  private var names: [String: String] = [:]

  package init() {}

  /// Names the next line.
  package func next(_ name: String, fileID: String = #fileID, line: Int = #line) {
    names["\(fileID):\(line + 1)"] = "@" + name
  }

  /// `output`, with each named place as `@name`.
  package func callAsFunction(_ output: some CustomStringConvertible) -> String {
    names.keys.sorted { $0.count > $1.count }.reduce(output.description) {
      $0.replacingOccurrences(of: $1, with: names[$1]!)
    }
  }
}
