extension Array {
  /// Removes the elements at `removed`, and then puts `elements` at `inserted`. Both offsets ascend.
  mutating func splice(removing removed: [Int], inserting elements: [Element], at inserted: [Int]) {
    let newCount = count - removed.count + inserted.count
    guard removed.last ?? -1 < count, inserted.last ?? -1 < newCount else {
      fatalError(
        "Tidings: a ListChange doesn't fit an array of \(count) elements. Start from the list's "
          + "value, and apply every change in order.")
    }
    if removed == inserted {
      for index in inserted.indices { self[inserted[index]] = elements[index] }
    } else if removed.count == 1 && inserted.count == 1 {
      move(from: removed[0], to: inserted[0])
      self[inserted[0]] = elements[0]
    } else if removed.count + inserted.count <= 8 {
      for offset in removed.reversed() { remove(at: offset) }
      for index in inserted.indices { insert(elements[index], at: inserted[index]) }
    } else {
      removeBySwapping(removed)
      insertBySwapping(elements, at: inserted)
    }
  }

  // These two swap, since a copy would touch every object that the elements hold.

  private mutating func removeBySwapping(_ offsets: [Int]) {
    guard let first = offsets.first else { return }
    withUnsafeMutableBufferPointer { buffer in
      var passed = 0
      for offset in first..<buffer.count {
        if passed < offsets.count && offsets[passed] == offset {
          passed += 1
        } else {
          buffer.swapAt(offset - passed, offset)
        }
      }
    }
    removeLast(offsets.count)
  }

  private mutating func insertBySwapping(_ elements: [Element], at offsets: [Int]) {
    guard let first = offsets.first else { return }
    append(contentsOf: elements)
    guard first < count - elements.count else { return }
    withUnsafeMutableBufferPointer { buffer in
      var left = offsets.count
      for offset in (first..<buffer.count).reversed() {
        if offsets[left - 1] == offset {
          left -= 1
          buffer[offset] = elements[left]
        } else {
          buffer.swapAt(offset - left, offset)
        }
      }
    }
  }

  /// It shifts only the elements in between, and those once.
  private mutating func move(from source: Int, to target: Int) {
    precondition(0..<count ~= source && 0..<count ~= target)
    withUnsafeMutableBufferPointer { buffer in
      // Invariant: one slot at a time is empty, and the last step fills it.
      let (hole, place) = (buffer.baseAddress! + source, buffer.baseAddress! + target)
      let element = hole.move()
      if source < target {
        hole.moveInitialize(from: hole + 1, count: target - source)
      } else {
        (place + 1).moveInitialize(from: place, count: source - target)
      }
      place.initialize(to: element)
    }
  }

  /// The elements at `indices`.
  func picking(_ indices: [Int]) -> [Element] { Array(count: indices.count) { self[indices[$0]] } }

  /// Makes an array of what `make` gives for each index. In code that isn't specialised, `map` and `append` look up the
  /// element's type for each element.
  @inline(__always)
  init(count: Int, _ make: (Int) -> Element) {
    guard count > 0 else {
      self = []
      return
    }
    self.init(unsafeUninitializedCapacity: count) { buffer, filled in
      for index in 0..<count { (buffer.baseAddress! + index).initialize(to: make(index)) }
      filled = count
    }
  }
}
