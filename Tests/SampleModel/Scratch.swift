import Foundation
import TestSupport

/// A new folder for one test, which goes when the test ends.
package final class Scratch: Sendable {
  package let path: String

  package init() throws {
    path = NSTemporaryDirectory() + "/tidings-test-\(UInt64.random(in: 0 ... .max))"
    try makeFolder("")
  }

  deinit { try? FileManager.default.removeItem(atPath: path) }

  package subscript(name: String) -> URL { URL(fileURLWithPath: path + "/" + name) }

  package func names(in folder: String = "") -> [String] {
    ((try? FileManager.default.contentsOfDirectory(atPath: self[folder].path)) ?? []).sorted()
  }

  // `Data(contentsOf:)` leaks its buffer if the file is empty, which the leak check would report.
  package func data(_ name: String) -> Data? { (try? Disk.read(FilePath(self[name])))?.data }
  package func text(_ name: String) -> String? {
    data(name).map { String(decoding: $0, as: UTF8.self) }
  }

  /// Writes in place, as a careless program does.
  package func write(_ data: Data, to name: String) throws { try data.write(to: self[name]) }
  package func write(_ text: String, to name: String) throws {
    try write(Data(text.utf8), to: name)
  }

  package func delete(_ name: String) throws {
    try FileManager.default.removeItem(atPath: self[name].path)
  }

  package func makeFolder(_ name: String) throws {
    try FileManager.default.createDirectory(
      atPath: self[name].path, withIntermediateDirectories: true)
  }

  package func link(_ name: String, to target: String) throws {
    try FileManager.default.createSymbolicLink(atPath: self[name].path, withDestinationPath: target)
  }

  package func target(ofLink name: String) -> String? {
    try? FileManager.default.destinationOfSymbolicLink(atPath: self[name].path)
  }

  /// It changes whenever the file is written.
  package func stamp(_ name: String) -> FileStamp? { try? Disk.stamp(of: FilePath(self[name])) }

  package func mode(_ name: String) -> Int? {
    (try? FileManager.default.attributesOfItem(atPath: self[name].path))?[.posixPermissions] as? Int
  }
}

/// The files and folders that `body` opens do their routine work only when the test calls `tick()`.
package func withoutTimer<Result>(_ body: () throws -> Result) rethrows -> Result {
  try Autosaver.$hasTimer.withValue(false, operation: body)
}

/// The diagnostics of `body`, each as its kind and its text.
package nonisolated(nonsending) func reports(during body: () async throws -> Void) async rethrows
  -> [String]
{
  let reports = Shared([String]())
  try await Diagnostics.withHandler(
    { report in reports.update { $0.append(report.description) } }, body)
  return reports.value
}

extension Scratch {
  /// Opens `board.json`, with no timer.
  package func open(
    _ model: some VarContainer, _ name: String = "board.json",
    migrations: [(inout JSONValue) throws -> Void] = [], encoder: JSONEncoder? = nil,
    decoder: JSONDecoder? = nil, isolation: isolated (any Actor)? = #isolation
  ) throws -> ModelFile {
    try withoutTimer {
      try ModelFile(
        model, at: self[name], migrations: migrations, encoder: encoder, decoder: decoder,
        isolation: isolation)
    }
  }

  /// The text of `board.json`.
  package var board: String? { text("board.json") }
}

extension SaveStatus {
  package var failure: FileError? { if case .failed(let error) = value { error } else { nil } }
}
