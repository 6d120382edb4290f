/// The compiler plugin behind `TidingsMacros`. It speaks the plugin protocol itself, so that users
/// need not build swift-syntax. The protocol has only ever gained keys, so unknown ones are
/// ignored.
@main
enum Plugin {
  private static let protocolVersion = 7

  static func main() {
    while let frame = Framing.readFrame(from: Framing.readStandardInput) {
      Framing.writeStandardOutput(Framing.frame(reply(to: frame).serialized))
    }
  }

  static func reply(to frame: [UInt8]) -> JSON {
    do {
      let message = try JSONReader.read(frame)
      if message["getCapability"] != nil {
        let capability: JSON = ["protocolVersion": .number("\(protocolVersion)")]
        return ["getCapabilityResult": ["capability": capability]]
      }
      return try expand(Request(message["expandAttachedMacro"])).reply
    } catch {
      return Expansion(failure: error, in: nil).reply
    }
  }

  private static func expand(_ request: Request) -> Expansion {
    do throws(Failure) {
      switch (request.macro, request.role) {
      case ("Trackable", "member"): return try TrackableExpansion.checkType(request.declaration)
      case ("Trackable", "memberAttribute"):
        return try TrackableExpansion.expand(request.declaration)
      case ("Untracked", _): return Expansion(source: "")
      case ("TrackedBindings", "body"): return try BindingsExpansion.expand(request.declaration)
      default: throw Failure("Tidings has no \(request.role) macro named \(request.macro).")
      }
    } catch {
      return Expansion(failure: error, in: request.declaration)
    }
  }
}
