// Usage: swift run -c release Benchmarks [section ...]

import Foundation

#if DEBUG
  print("This is a debug build, so its figures mean little. Pass -c release.\n")
#endif

// Locks are cheaper in a process that has never had a second thread, and real ones have had one.
await withCheckedContinuation { started in Thread.detachNewThread { started.resume() } }

let sections: KeyValuePairs<String, @MainActor () async -> Void> = [
  "sending": benchmarkSending,
  "transforms": benchmarkTransforms,
  "graph": benchmarkGraph,
  "threads": benchmarkThreads,
  "scaling": benchmarkScaling,
  "memory": benchmarkMemory,
  "tracking": {
    if #available(macOS 14, iOS 17, tvOS 17, watchOS 10, *) { await benchmarkTracking() }
  },
  "crossing": benchmarkCrossing,
  "tasks": benchmarkTasks,
  "list-edits": benchmarkListEdits,
  "list-queries": benchmarkListQueries,
  "list-views": benchmarkListViews,
  "appending": benchmarkAppending,
  "list-scaling": benchmarkListScaling,
  "list-memory": benchmarkListMemory,
  "named-sets": benchmarkNamedSets,
  "saving": benchmarkSaving,
  "patches": benchmarkPatches,
  "feeds": benchmarkFeeds,
  "readers": benchmarkReaders,
  "tree": benchmarkTree,
  "parts": benchmarkParts,
  "undo": benchmarkUndo,
  "undo-memory": benchmarkUndoMemory,
  "deltas": benchmarkDeltas,
  "replicas": benchmarkReplicas,
  "catching-up": benchmarkCatchingUp,
  "replica-scaling": benchmarkReplicaScaling,
  "links": benchmarkLinks,
  "files": {
    if #available(macOS 14, iOS 17, tvOS 17, watchOS 10, *) { await benchmarkFiles() }
  },
  "folders": benchmarkFolders,
  "inspection": benchmarkInspection,
]

let chosen = CommandLine.arguments.dropFirst()
if let unknown = chosen.first(where: { !sections.map(\.key).contains($0) }) {
  print("There is no section \"\(unknown)\". Choose from \(sections.map(\.key)).")
  exit(2)
}
for (name, run) in sections where chosen.isEmpty || chosen.contains(name) {
  await run()
  print()
}
