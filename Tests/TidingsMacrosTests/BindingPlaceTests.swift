import TestSupport
import Testing
import TidingsMacros

@MainActor private final class Screen: Observer {
  let receiver = Receiver()
  var (first, second) = (0, 0)

  let firstLine = #line + 2
  @TrackedBindings func bind(_ number: Var<Int>) {
    first = number.value
    second =
      number.value
  }
}

@MainActor @Suite(.enabled(if: Inspector.isEnabled)) struct BindingPlaceTests {
  @Test func eachBindingIsListedWithTheLineOfItsStatement() {
    let screen = Screen()
    screen.bind(Var(0))
    let bindings = Inspector.observations(by: screen)
    #expect(bindings.map(\.line) == [screen.firstLine, screen.firstLine + 1])
    #expect(bindings.map(\.file) == [#fileID, #fileID])
  }
}
