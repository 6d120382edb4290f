import TestSupport
import Testing
import TidingsMacros

@Trackable private final class Account {
  var name = "a"
  var balance = 0
}

private final class Label {
  var log: [String] = []
  var text = "" {
    didSet { log.append(text) }
  }
}

@MainActor private class Screen: Observer {
  let receiver = Receiver()
  let label = Label()
  let footer = Label()
  var setUps = 0
  var line = 0
  let prefix = "member"

  @TrackedBindings func bind(to account: Account) {
    setUps += 1
    label.text = account.name
    self.footer.text = "\(account.balance)"
  }

  // swift-format-ignore
  @TrackedBindings func bindAwkwardly(to account: Account) throws -> Int {
    let prefix = "local"; label.text = prefix /* } */ + "\(account.name + ")")"; setUps += 1
    guard setUps > 0 else { return 0 }
    footer.text =
      if account.balance > 0 { """
        "rich" }
        """ }
      else {
        ["p", "oor"]
          .map { $0 }
          .joined()
        + #"\("#
      }
    #if !os(Windows)
    line = account.balance  // }
    #endif
    _ = account.name
    if setUps > 0 { setUps = account.balance + 7 }
    return setUps
  }
}

private final class DetailScreen: Screen {
  let detail = Label()

  @TrackedBindings override func bind(to account: Account) {
    super.bind(to: account)
    detail.text = account.name
  }
}

private actor Ledger: Observer {
  let receiver = Receiver()
  let account = Account()
  var total = -1

  @TrackedBindings func bind() {
    total = account.balance
  }

  func deposit() -> Int {
    withBatch { account.balance += 5 }
    return total
  }
}

@MainActor @Suite struct TrackedBindingsTests {
  private let account = Account()
  private let screen = Screen()

  @Test func eachAssignmentRerunsAloneAndTheRestRunsOnce() async {
    screen.bind(to: account)
    account.name = "b"
    await nextTurn()
    #expect(screen.label.log == ["a", "b"] && screen.footer.log == ["0"] && screen.setUps == 1)
  }

  @Test func callingAgainReplacesTheBindings() {
    let other = Account()
    screen.bind(to: account)
    screen.bind(to: other)
    withBatch { account.name = "old" }
    withBatch { other.name = "new" }
    #expect(screen.label.log == ["a", "a", "new"])
  }

  @Test func bindingsArePausedTogetherOrReachedByName() {
    screen.bind(to: account)
    screen.receiver.isPaused = true
    withBatch { (account.name, account.balance) = ("b", 1) }
    #expect(screen.label.text == "a")
    screen.trackedBinding(named: "footer.text")?.cancel()
    withBatch { screen.receiver.isPaused = false }
    #expect(screen.label.text == "b" && screen.footer.text == "0")
    #expect(screen.trackedBinding(named: "label.text")?.isActive == true)
    #expect(screen.trackedBinding(named: "footer.text") == nil)
  }

  @Test func ownerIsNotKeptAlive() {
    var screen: Screen? = Screen()
    weak let weakScreen = screen
    screen?.bind(to: account)
    withBatch {
      account.name = "b"
      screen = nil
    }
    #expect(weakScreen == nil)
  }

  @Test func overrideKeepsTheBindingsOfSuper() {
    let screen = DetailScreen()
    screen.bind(to: account)
    withBatch { account.name = "b" }
    #expect(screen.label.text == "b" && screen.detail.text == "b")
  }

  @Test func awkwardSourceKeepsItsMeaning() throws {
    #expect(try screen.bindAwkwardly(to: account) == 7)
    withBatch { (account.name, account.balance) = ("b", 1) }
    #expect(screen.label.log == ["locala)", "localb)"])
    #expect(screen.footer.log == [#"poor\("#, #""rich" }"#])
    #expect(screen.setUps == 7 && screen.line == 1)
  }

  @Test func actorsWorkToo() async {
    let ledger = Ledger()
    await ledger.bind()
    #expect(await ledger.deposit() == 5)
  }
}
