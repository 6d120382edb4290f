import Foundation
import Tidings

/// The baseline: the least that anyone would write by hand.
final class ClosureArray {
  var handlers: [(Int) -> Void] = []

  @inline(never)
  func send(_ message: Int) {
    for handler in handlers { handler(message) }
  }
}

final class Listener: Observer {
  let receiver = Receiver()
}

func closureArraySends(observers: Int) -> (Int) -> Void {
  let (array, sink) = (ClosureArray(), sink)
  for _ in 0..<observers { array.handlers.append { sink.pointee &+= $0 } }
  return { count in for message in 0..<count { array.send(message) } }
}

func notificationSends(observers: Int) -> (Int) -> Void {
  let (center, name) = (NotificationCenter(), Notification.Name("benchmark"))
  let tokens = (0..<observers).map { _ in
    center.addObserver(forName: name, object: nil, queue: nil) { _ in sink.pointee &+= 1 }
  }
  return { count in
    for _ in 0..<count { center.post(name: name, object: nil) }
    withExtendedLifetime(tokens) {}
  }
}

// Like the baseline's, each send goes through a call that the loop can't see into.

@inline(never)
func send(_ message: Int, on messenger: Messenger<Int>) { messenger.send(message) }

@inline(never)
func set(_ variable: Var<Int>, to value: Int) { variable <- value }

func messengerSends(observers: Int) -> (Int) -> Void {
  let (messenger, sink) = (Messenger<Int>(), sink)
  let listeners = (0..<observers).map { _ in Listener() }
  for listener in listeners { listener.observe(messenger) { sink.pointee &+= $0 } }
  return { count in
    for message in 0..<count { send(message, on: messenger) }
    withExtendedLifetime(listeners) {}
  }
}

func variableSets() -> (Int) -> Void {
  let (variable, listener, sink) = (Var(-1), Listener(), sink)
  listener.observe(variable) { sink.pointee &+= $0.new }
  return { count in
    for value in 0..<count { set(variable, to: value) }
    withExtendedLifetime(listener) {}
  }
}

func chainSends() -> (Int) -> Void {
  let (messenger, listener, sink) = (Messenger<Int>(), Listener(), sink)
  listener.observe(messenger).map { $0 &+ 1 }.filter { $0 > 0 }.map { $0 &* 2 }
    .receive { sink.pointee &+= $0 }
  return { count in
    for message in 0..<count { send(message, on: messenger) }
    withExtendedLifetime(listener) {}
  }
}

/// Makes `count` observers of one source, and then releases them.
func observeAndRelease(_ count: Int) {
  let (messenger, sink) = (Messenger<Int>(), sink)
  var listeners: [Listener] = []
  listeners.reserveCapacity(count)
  for _ in 0..<count {
    let listener = Listener()
    listener.observe(messenger) { sink.pointee &+= $0 }
    listeners.append(listener)
  }
  listeners.removeAll()
  withExtendedLifetime(messenger) {}
}

func notificationObserveAndRelease(_ count: Int) {
  let (center, name) = (NotificationCenter(), Notification.Name("benchmark"))
  let tokens = (0..<count).map { _ in
    center.addObserver(forName: name, object: nil, queue: nil) { _ in sink.pointee &+= 1 }
  }
  for token in tokens { center.removeObserver(token) }
}

func benchmarkSending() async {
  row("Sending", "Tidings", "closure array", "ratio", "Notification")
  func compare(_ name: String, _ work: @escaping Work, observers: Int = 1) async {
    let count = 300_000 / observers
    let times = await measure([
      (work, count), (closureArraySends(observers: observers), count),
      (notificationSends(observers: observers), count / 30),
    ])
    row(name, time(times[0]), time(times[1]), ratio(times[0], to: times[1]), time(times[2]))
  }
  await compare("send, 1 observer", messengerSends(observers: 1))
  await compare("send, 10 observers", messengerSends(observers: 10), observers: 10)
  await compare("send, 1,000 observers", messengerSends(observers: 1000), observers: 1000)
  await compare("set a Var, 1 observer", variableSets())
  await compare("send through map, filter, map", chainSends())
  let times = await measure([
    (observeAndRelease, 10_000), (closureArraySends(observers: 1), 300_000),
    (notificationObserveAndRelease, 10_000),
  ])
  row(
    "make an observer, observe, release (10,000)", time(times[0]), time(times[1]),
    ratio(times[0], to: times[1]), time(times[2]))
}
