// swift-tools-version: 6.2
import PackageDescription

let package = Package(
  name: "Tidings",
  platforms: [.iOS(.v13), .macOS(.v10_15), .tvOS(.v13), .watchOS(.v6)],
  products: [
    .library(name: "Tidings", targets: ["Tidings"]),
    .library(name: "TidingsJSON", targets: ["TidingsJSON"]),
    .library(name: "TidingsBridge", targets: ["TidingsBridge"]),
    .library(name: "TidingsCombine", targets: ["TidingsCombine"]),
    .library(name: "TidingsSwiftUI", targets: ["TidingsSwiftUI"]),
    .library(name: "TidingsTesting", targets: ["TidingsTesting"]),
  ],
  targets: [
    .target(name: "CTidings"),
    .target(name: "Tidings", dependencies: ["CTidings"]),
    .target(name: "TidingsJSON", dependencies: ["Tidings"]),
    .target(name: "TidingsBridge", dependencies: ["Tidings"]),
    .target(name: "TidingsCombine", dependencies: ["Tidings"]),
    .target(name: "TidingsSwiftUI", dependencies: ["TidingsBridge"]),
    .target(name: "TidingsTesting", dependencies: ["Tidings"]),

    .executableTarget(
      name: "Collaboration", dependencies: ["TidingsJSON"], path: "Examples/Collaboration"),
    .executableTarget(name: "Autosave", dependencies: ["TidingsJSON"], path: "Examples/Autosave"),

    .target(name: "HeapProbe", path: "Tests/HeapProbe"),
    .executableTarget(
      name: "Benchmarks", dependencies: ["TidingsBridge", "TidingsJSON", "HeapProbe"],
      path: "Tests/Benchmarks"),
  ],
  swiftLanguageModes: [.v6]
)
