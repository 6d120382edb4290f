// A model and a screen with no boilerplate. Each assignment in bind() follows what it reads.

import TidingsMacros

@Trackable @MainActor
final class Cart {
  var owner = "Ann"
  var prices: [Int] = []
}

@MainActor
final class Screen: Observer {
  let receiver = Receiver()
  var heading = "" { didSet { print("  heading: \(heading)") } }
  var total = "" { didSet { print("  total: \(total)") } }

  @TrackedBindings func bind(to cart: Cart) {
    heading = "\(cart.owner)'s cart"
    total = "\(cart.prices.reduce(0, +)) coins"
  }
}

let (cart, screen) = (Cart(), Screen())
print("Binding")
screen.bind(to: cart)

print("Adding two prices runs one binding, once")
withBatch {
  cart.prices.append(3)
  cart.prices.append(4)
}

print("A paused screen misses changes")
screen.receiver.isPaused = true
withBatch { cart.owner = "Bob" }

print("It catches up when it resumes")
withBatch { screen.receiver.isPaused = false }
