// swift-tools-version: 6.2
import CompilerPluginSupport
import PackageDescription

let libraries = [
  "Tidings", "TidingsModel", "TidingsJSON", "TidingsSync", "TidingsBridge", "TidingsMacros",
  "TidingsCombine", "TidingsSwiftUI", "TidingsTesting",
]

func example(_ name: String, using library: Target.Dependency) -> Target {
  .executableTarget(name: name, dependencies: [library], path: "Examples/\(name)")
}

func tests(_ name: String, using libraries: Target.Dependency...) -> Target {
  .testTarget(name: name, dependencies: libraries + ["TestSupport"])
}

let package = Package(
  name: "Tidings",
  platforms: [.iOS(.v13), .macOS(.v10_15), .tvOS(.v13), .watchOS(.v6)],
  products: libraries.map { .library(name: $0, targets: [$0]) },
  targets: [
    .target(
      name: "CTidings",
      linkerSettings: [
        .linkedLibrary(
          "objc", .when(platforms: [.iOS, .macCatalyst, .macOS, .tvOS, .visionOS, .watchOS]))
      ]),
    .target(name: "Tidings", dependencies: ["CTidings"]),
    .target(name: "TidingsModel", dependencies: ["Tidings"]),
    .target(name: "TidingsJSON", dependencies: ["TidingsModel", "CTidings"]),
    .target(name: "TidingsSync", dependencies: ["TidingsJSON"]),
    .target(name: "TidingsBridge", dependencies: ["Tidings"]),
    .macro(name: "TidingsMacroPlugin"),
    .target(name: "TidingsMacros", dependencies: ["TidingsBridge", "TidingsMacroPlugin"]),
    .target(name: "TidingsCombine", dependencies: ["Tidings"]),
    .target(name: "TidingsSwiftUI", dependencies: ["TidingsBridge"]),
    .target(name: "TidingsTesting", dependencies: ["Tidings"]),

    example("Board", using: "TidingsSync"),
    example("RedisBoard", using: "TidingsSync"),
    example("Collaboration", using: "TidingsJSON"),
    example("TrackedModel", using: "TidingsBridge"),
    example("Autosave", using: "TidingsJSON"),
    example("Macros", using: "TidingsMacros"),

    .target(name: "TestSupport", dependencies: ["TidingsTesting"], path: "Tests/TestSupport"),
    .target(
      name: "SampleModel", dependencies: ["TestSupport", "TidingsJSON"], path: "Tests/SampleModel"),
    .executableTarget(name: "PatchPeer", dependencies: ["SampleModel"], path: "Tests/PatchPeer"),
    .executableTarget(
      name: "FilePeer", dependencies: ["SampleModel", "TidingsSync"], path: "Tests/FilePeer"),
    tests("TidingsTests"),
    tests("TidingsModelTests", using: "TidingsModel", "TidingsBridge"),
    tests("TidingsJSONTests", using: "SampleModel", "TidingsBridge"),
    tests("TidingsSyncTests", using: "SampleModel", "TidingsSync", "TidingsBridge"),
    tests("TidingsBridgeTests", using: "TidingsBridge"),
    tests("TidingsMacrosTests", using: "TidingsMacros", "TidingsMacroPlugin", "TidingsJSON"),
    tests("TidingsTestingTests"),

    .target(name: "HeapProbe", path: "Tests/HeapProbe"),
    .executableTarget(
      name: "Benchmarks",
      dependencies: ["TidingsBridge", "TidingsSync", "TidingsTesting", "HeapProbe"],
      path: "Tests/Benchmarks"),
    .executableTarget(
      name: "Race", dependencies: ["TidingsSync"], path: "Tests/Race",
      exclude: ["jobs.py", "libraries.py", "race.py", "workloads.py"]),
  ],
  swiftLanguageModes: [.v6]
)
