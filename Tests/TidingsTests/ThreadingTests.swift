import Foundation
import TestSupport
import Testing

/// L3, and the cross-thread cases of S1 to S3. CI runs these under Thread Sanitizer.
@Suite struct ThreadingTests {
  /// Repeats `work` on this thread for as long as `background` runs on another.
  private static func repeating(
    _ work: () -> Void, while background: @escaping @Sendable () -> Void
  ) {
    let isDone = Shared(false)
    Thread.detachNewThread {
      background()
      isDone.update { $0 = true }
    }
    repeat { work() } while !isDone.value
  }

  @Test func liveListsAndTheirObserversDieOnOtherThreadsDuringEdits() async {
    let (released, rest) = await onThread {
      let (cards, released) = (VarList((0..<20).map { Card($0) }), Shared(0))
      let doomed = Shared<[Confined<[AnyObject]>]>([])
      for _ in 0..<100 {
        let (observer, canary) = (Person(), Canary { released.update { $0 += 1 } })
        let live = cards.filtered { (canary.touch(), $0.rank.value % 2 == 0).1 }.sorted(on: \.id)
        observer.observe(live) { _ in }
        observer.observe(eachOf: live, source: \.rank) { _, _ in canary.touch() }
        observer.observe(eachOf: cards, source: \.rank) { _, _ in canary.touch() }
        doomed.update { $0.append(Confined([live, observer])) }
      }
      let survivor = cards.mapped(\.id)
      Self.repeating {
        cards[3].rank.value += 1
        cards.append(cards.remove(at: 0))
        _ = survivor.count
      } while: {
        while doomed.update({ $0.popLast() }) != nil { sched_yield() }
      }
      return (released.value, survivor.value == cards.value.map(\.id))
    }
    #expect(released == 100 && rest)
  }

  @Test func observersDiePauseAndStopOnOtherThreadsDuringSends() async {
    let (released, lateCalls) = await onThread {
      let (source, released) = (Var(0), Shared(0))
      var calls = 0
      for _ in 0..<20 {
        let observers = Shared((0..<200).map { _ in Person() })
        let handles = observers.value.map { observer in
          observer.observe(source) { [canary = Canary { released.update { $0 += 1 } }] _ in
            canary.touch()
            calls += 1
          }
        }
        Self.repeating({ source.value += 1 }) {
          for (index, handle) in handles.reversed().enumerated() {
            let observer = observers.update { $0.removeLast() }
            handle.isPaused = index % 2 == 0
            observer.receiver.isPaused = index % 3 == 0
            if index % 5 == 0 {
              handle.cancel()
            } else if index % 5 == 1 {
              observer.stopObserving()
            }
          }
        }
      }
      calls = 0
      source.value += 1
      return (released.value, calls)
    }
    #expect(released == 4000 && lateCalls == 0)
  }

  @Test func sourceAndObserverMayDieAtTheSameTime() async {
    let released = await onThread {
      let released = Shared(0)
      let observers = Shared((0..<5000).map { _ in Person() })
      var sources = observers.value.map { observer in
        let source = Messenger<Int>()
        observer.observe(source) { [canary = Canary { released.update { $0 += 1 } }] _ in
          canary.touch()
        }
        return source
      }
      Self.repeating({ _ = sources.popLast() }) {
        while observers.update({ $0.popLast() }) != nil {}
      }
      return released.value
    }
    #expect(released == 5000)
  }

  @Test func cancelDoesNotWaitForARunningHandler() async {
    let log = await onThread {
      let (source, observer, log) = (Messenger<Int>(), Person(), Shared<[String]>([]))
      observer.observe(source) {
        [unowned observer, canary = Canary { log.update { $0.append("released") } }] _ in
        blockingOnThread { observer.stopObserving() }
        canary.touch()
        log.update { $0.append("finished") }
      }
      source.send(0)
      return log.value
    }
    #expect(log == ["finished", "released"])
  }

  @Test func ownersOfDerivedsTransformsAndBoundVarsDieOnOtherThreads() async {
    let survivors = await onThread {
      let (root, observer) = (Var(0), Person())
      var handles: [ObservationHandle] = []
      let owners = Shared<[[AnyObject]]>([])
      for _ in 0..<500 {
        let (inner, bound) = (Derived { root.value }, Var(0))
        let outer = Derived { inner.value }.new()
        bound.bind(to: root)
        handles.append(observer.observe(outer) { _ in })
        owners.update { $0.append([outer, bound]) }
      }
      Self.repeating({ root.value += 1 }) { while owners.update({ $0.popLast() }) != nil {} }
      return handles.filter(\.isActive).count
    }
    #expect(survivors == 0)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  private actor Office {
    let inbox = Messenger<(poster: Int, number: Int)>()
    let search = Var(0)

    func collect(posters: Int, each: Int) async -> [Int] {
      let (mailbox, heard) = (Mailbox(to: inbox), Recorder(inbox))
      for poster in 0..<posters {
        Thread.detachNewThread { for number in 0..<each { mailbox.post((poster, number)) } }
      }
      _ = await heard.wait(timeout: .seconds(600)) { $0.count == posters * each }
      return heard.messages.reduce(into: Array(repeating: 0, count: posters)) { next, post in
        if next[post.poster] == post.number { next[post.poster] += 1 }
      }
    }

    func startWork(_ observer: Person, clock: ManualClock) -> (
      Mailbox<Int>, AsyncStream<Update<Int>>
    ) {
      observer.observe(search).debounce(for: .seconds(1), clock: clock) { _ in
        Issue.record("Delivered.")
      }
      search <- -1
      return (Mailbox(setting: search), search.messages())
    }
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func fourThreadsPostAndEachKeepsItsOrder() async {
    #expect(await Office().collect(posters: 4, each: 25_000) == [25_000, 25_000, 25_000, 25_000])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func actorDiesWithWorkPending() async {
    let (observer, clock) = (Person(), ManualClock())
    var office: Office? = Office()
    weak let weakOffice = office
    let (mailbox, updates) = await office!.startWork(observer, clock: clock)
    for number in 0..<5000 { mailbox.post(number) }
    office = nil
    while weakOffice != nil { await Task.yield() }
    // The debounced message holds its author, the Var, until it is due. Then the stream ends.
    await clock.advance(by: .seconds(1))
    for await _ in updates {}
    #expect(mailbox.post(0) == .closed && clock.pendingTimerCount == 0)
  }

  @Test func consumersAreCancelledDuringSends() async {
    let (consumers, survivors) = await onThread {
      let source = Var(0)
      var isAlive: [() -> Bool] = []
      let consumers = (0..<200).map { _ in
        let transform = source.new()
        isAlive.append { [weak transform] in transform != nil }
        let stream = transform.messages(buffering: .bufferingNewest(1))
        return Task.detached { for await _ in stream {} }
      }
      Self.repeating({ source.value += 1 }) { for consumer in consumers { consumer.cancel() } }
      return (consumers, Shared(isAlive))
    }
    for consumer in consumers { await consumer.value }
    #expect(survivors.value.allSatisfy { !$0() })
  }

  @Test func derivedsThatAreOnlyHeldWeaklyDieWhileTheyAreMarkedAndRun() async {
    let (released, last) = await onThread {
      let (root, observer, released) = (Var(0), Person(), Shared(0))
      let owners = Shared<[Derived<Int>]>([])
      let readers = (0..<300).map { _ in
        let canary = Canary { released.update { $0 += 1 } }
        let inner = Derived {
          canary.touch()
          return root.value
        }
        owners.update { $0.append(inner) }
        observer.observe(inner) { _, _ in }
        let reader = Derived { [weak inner] in (inner?.value ?? 0) * 0 + root.value }
        observer.observe(reader) { _ in }
        return reader
      }
      Self.repeating({ root.value += 1 }) { while owners.update({ $0.popLast() }) != nil {} }
      root <- -1
      return (released.value, readers.map(\.value))
    }
    #expect(released == 300 && last.allSatisfy { $0 == -1 })
  }
}
