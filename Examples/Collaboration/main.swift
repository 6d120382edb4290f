// Three collaborators edit one document. Usage: swift run Collaboration [file.json]

import Foundation
import TidingsJSON

final class Document: VarContainer {
  let title = Var<String?>()
  let body = Var("")
  let edits = Var(0)
}

final class Collaborator: Observer {
  let receiver = Receiver()
  let name: String

  init(_ name: String, editing document: Document) {
    self.name = name
    observe(document.title).new().unwrap().notFrom(self) { title, author in
      print("  \(name) sees \(nameOf(author))'s title: \(title)")
    }
    observe(document.body).new().notFrom(self) { body, author in
      print("  \(name) sees \(nameOf(author))'s text: \(body)")
    }
  }
}

func nameOf(_ author: AnyAuthor) -> String { (author as? Collaborator)?.name ?? "someone" }

func edit(_ document: Document) {
  let ann = Collaborator("Ann", editing: document)
  let bob = Collaborator("Bob", editing: document)
  var cy: Collaborator? = Collaborator("Cy", editing: document)

  let wordCount = Derived {
    "\(document.title.value ?? "") \(document.body.value)".split(separator: " ").count
  }
  let statistics = Receiver()
  statistics.observe(document.title).new().unwrap("").map({ $0.count }) { length in
    print("  The title has \(length) characters")
  }
  statistics.observe(wordCount).new { print("  Word count: \($0)") }

  print("Ann names the document")
  document.title.set("Trip", as: ann)

  print("Cy writes, and leaves")
  document.body.set("We go by train", as: cy)
  cy = nil

  print("Bob changes the title and the text in one edit")
  withBatch(as: bob) {
    document.title <- "Trip to the sea"
    document.body.value += " on Friday"
    document.edits.value += 1
  }
}

let document = Document()
do {
  let file = try CommandLine.arguments.dropFirst().first.map {
    try ModelFile(document, at: URL(fileURLWithPath: $0))
  }
  edit(document)
  print(String(decoding: try document.jsonData(), as: UTF8.self))
  try await file?.flush()
} catch {
  FileHandle.standardError.write(Data("\(error)\n".utf8))
  exit(1)
}
