import SwiftUI
import TestSupport
import Testing
import TidingsSwiftUI

@MainActor @Suite struct BindingTests {
  private final class Profile {
    var edits = 0
    @Tracked var name = "" {
      didSet { edits += 1 }
    }
  }

  let ann = Person("ann")

  @Test func bindingToAPropertyRunsItsDidSetAndOneToItsVarDoesNot() {
    let profile = Profile()
    let updates = Recorder(profile.$name)
    Binding(profile, \.name, as: ann).wrappedValue = "a"
    Binding(profile.$name, as: ann).wrappedValue = "b"
    Binding(profile, \.name).wrappedValue = "c"
    #expect(updates.names == ["ann", "ann", "-"] && profile.edits == 2)
    #expect(Binding(profile, \.name).wrappedValue == "c")
  }

  @Test func bindingCreditsAnObservableWriteAndHoldsItsAuthorWeakly() {
    let model = ObservableModel()
    let updates = Recorder(Tracker { model.count })
    var author: Person? = Person("bob")
    let binding = Binding(model, \.count, as: author)
    binding.wrappedValue = 1
    #expect(updates.names == ["bob"])
    author = nil
    binding.wrappedValue = 2
    #expect(updates.names == ["-", "-"])
  }

  @Test func viewThatMakesABindingFollowsItsValue() {
    let profile = Profile()
    let host = Host(
      WithTracking {
        let _ = Binding(profile, \.name)
        Text("")
      })
    host.frame()
    profile.name = "a"
    #expect(host.frame())
  }
}
