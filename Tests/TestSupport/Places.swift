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

/// The text of each diagnostic that `body` reports.
package func diagnosticTexts(of body: () throws -> Void) rethrows -> [String] {
  let texts = Shared<[String]>([])
  try Diagnostics.withHandler({ report in texts.update { $0.append(report.description) } }, body)
  return texts.value
}
