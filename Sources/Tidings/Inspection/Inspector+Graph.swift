extension Inspector {
  /// The sources, Deriveds, bindings and observers that are connected to one of them.
  public struct Graph: Sendable {
    enum Shape { case source, computed, observer, note }
    enum Link { case read, binding, observation, pausedObservation }

    var nodes: [(text: String, shape: Shape)] = []
    var edges: [(from: Int, to: Int, link: Link, text: String)] = []

    /// The picture as a Mermaid flowchart.
    public var mermaid: String {
      let boxes = nodes.enumerated().map { index, node in
        let text = "\"\(Self.escapedForMermaid(node.text))\""
        return switch node.shape {
        case .source: "n\(index)[\(text)]"
        case .computed: "n\(index)([\(text)])"
        case .observer: "n\(index){{\(text)}}"
        case .note: "n\(index)>\(text)]"
        }
      }
      let arrows = edges.map { from, to, link, text in
        let arrow = link == .binding ? "<-->" : link == .pausedObservation ? "-.->" : "-->"
        return "n\(from) \(arrow)" + (text.isEmpty ? "" : "|\"\(Self.escapedForMermaid(text))\"|")
          + " n\(to)"
      }
      return (["flowchart LR"] + boxes + arrows).joined(separator: "\n  ")
    }

    /// The picture in Graphviz's DOT language.
    public var dot: String {
      let boxes = nodes.enumerated().map { index, node in
        let shape =
          switch node.shape {
          case .source: "box"
          case .computed: "ellipse"
          case .observer: "hexagon"
          case .note: "plaintext"
          }
        return "n\(index) [label=\"\(Self.escapedForDOT(node.text))\", shape=\(shape)];"
      }
      let arrows = edges.map { from, to, link, text in
        let style =
          link == .binding ? ", dir=both" : link == .pausedObservation ? ", style=dashed" : ""
        return "n\(from) -> n\(to) [label=\"\(Self.escapedForDOT(text))\"\(style)];"
      }
      return (["digraph {", "rankdir=LR;"] + boxes + arrows).joined(separator: "\n  ") + "\n}"
    }

    /// Even between quotes, Mermaid looks for HTML, Markdown, entities, icons, formulas and directives.
    private static func escapedForMermaid(_ text: String) -> String {
      let scalars = Array(text.unicodeScalars)
      let escaped = scalars.indices.map { index in
        let (scalar, next) = (scalars[index], scalars.dropFirst(index + 1).first)
        let isPlainColon = scalar == ":" && next?.properties.numericType != nil
        let isSpecial = "\"#&<>`*_~%$\\|:;".unicodeScalars.contains(scalar) && !isPlainColon
        return isSpecial ? "#\(scalar.value);" : String(scalar)
      }
      return escaped.isEmpty ? " " : escaped.joined()
    }

    /// Graphviz reads a backslash as an escape, and an ampersand as the start of an entity.
    private static func escapedForDOT(_ text: String) -> String {
      text.unicodeScalars.map {
        $0 == "&" ? "&amp;" : $0 == "\"" || $0 == "\\" ? "\\\($0)" : "\($0)"
      }
      .joined()
    }
  }

  /// What `source` is connected to, the nearest first. Call it in the source's isolation domain.
  ///
  /// ```swift
  /// print(Inspector.graph(around: title).mermaid)
  /// ```
  ///
  /// A Derived is shown with what it read last time, so one that has never been read has no inputs.
  public static func graph(around source: some MessageSource) -> Graph {
    #if DEBUG
      GraphBuilder.graph(from: source.erasedLabel, owning: [])
    #else
      Graph(nodes: [(offNotice, .note)])
    #endif
  }

  /// What `observer` observes, and what that is connected to. Call it in the sources' isolation domain.
  @_disfavoredOverload
  public static func graph(around observer: some Observer) -> Graph {
    #if DEBUG
      GraphBuilder.graph(from: observer.receiver.debugLabel, owning: observer.receiver.handles)
    #else
      Graph(nodes: [(offNotice, .note)])
    #endif
  }
}
