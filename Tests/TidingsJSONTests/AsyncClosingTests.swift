import TestSupport
import Testing
import TidingsJSON

/// A model that is let go of while a message of its feed is on its way: S5.
@MainActor @Suite struct AsyncClosingTests {
  final class Draft: VarContainer, Observer {
    let receiver = Receiver()
    let text = Var("")
    /// The feed and what else the observation needs.
    var sources: [AnyObject] = []

    var varOptions: [VarOption] { [.transient(named: "sources")] }
  }

  enum Route: CaseIterable { case task, limit, limitAndTask, limitAsSource, patches }
  enum Closing: CaseIterable { case afterTheEdit, inItsBatch, inItsHandler }

  let app = Person()
  let events = Events()

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  private func autosave(_ draft: Draft, by route: Route, for observer: some Observer) throws
    -> ObservationHandle
  {
    let (feed, clock) = (try ChangeFeed(draft), ManualClock())
    let save = { [weak draft, events] in events.add(draft?.text.value ?? "lost") }
    draft.sources = [feed]
    switch route {
    case .task:
      return observer.observe(feed).task(.serial) { _ in save() }
    case .limit:
      return observer.observe(feed).debounce(for: .seconds(1), clock: clock) { _ in save() }
    case .limitAndTask:
      return observer.observe(feed).map { _ in }.debounce(for: .seconds(1), clock: clock)
        .task(.latest) { save() }
    case .limitAsSource:
      let limited = feed.notFrom(nil).debounce(for: .seconds(1), clock: clock).map(\.reason)
      draft.sources = [limited]
      return observer.observe(limited).task(.serial) { _ in save() }
    case .patches:
      let patches = try PatchFeed(draft)
      draft.sources = [patches]
      return observer.observe(patches).debounce(for: .seconds(1), clock: clock)
        .task(.serial) { _ in save() }
    }
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: Route.allCases, Closing.allCases)
  func closedModelIsSavedAndThenReleased(route: Route, closing: Closing) async throws {
    for observesItself in [false, true] {
      var draft: Draft? = Draft()
      weak let closed = draft
      let handle = try autosave(
        draft!, by: route, for: observesItself ? draft!.receiver : app.receiver)
      app.observe(draft!.text) { _ in if closing == .inItsHandler { draft = nil } }
      let text = draft!.text
      withBatch(as: app) {
        text <- "last words"
        if closing == .inItsBatch { draft = nil }
      }
      draft = nil
      await handle.flush()
      #expect(closed == nil && !handle.isActive)
    }
    #expect(events.all == ["last words", "last words"])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: [Route.limit, .limitAndTask, .limitAsSource, .patches], [false, true])
  func modelWithNothingToSaveIsReleasedAtOnce(route: Route, isCancelled: Bool) throws {
    var draft: Draft? = Draft()
    weak let closed = draft
    let handle = try autosave(draft!, by: route, for: app)
    if isCancelled {
      draft?.text.set("dropped", as: app)
      handle.cancel()
    }
    draft = nil
    #expect(closed == nil && events.all.isEmpty)
  }

  @Test func modelIsSavedEvenIfItsFeedDiesWithTheEdit() async throws {
    var draft: Draft? = Draft()
    var feed: ChangeFeed? = try ChangeFeed(draft!)
    let handle = app.observe(feed!).task(.serial) { [weak draft, events] _ in
      events.add(draft?.text.value ?? "lost")
    }
    withBatch(as: app) {
      draft?.text.value = "last words"
      (draft, feed) = (nil, nil)
    }
    await handle.flush()
    #expect(events.all == ["last words"])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func weakTransformKeepsNoModel() throws {
    var draft: Draft? = Draft()
    weak let closed = draft
    let feed = try ChangeFeed(draft!)
    let weak = feed.weak()
    app.observe(weak).debounce(for: .seconds(1), clock: ManualClock()) { _ in }
    draft?.text.set("a", as: app)
    draft = nil
    #expect(closed == nil)
    withExtendedLifetime((feed, weak)) { app.stopObserving() }
  }
}
