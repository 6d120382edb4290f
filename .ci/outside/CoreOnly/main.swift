import Tidings

let (score, observer) = (Var(0), Receiver())
observer.observe(score).new { print($0) }
score <- 1  // Prints: 1
