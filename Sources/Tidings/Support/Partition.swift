/// The first number of `range` that is not before the point sought, or the range's end.
@inlinable @inline(__always)
package func partition(_ range: Range<Int>, isBefore: (Int) -> Bool) -> Int {
  var (low, high) = (range.lowerBound, range.upperBound)
  while low < high {
    let middle = low + (high - low) / 2
    if isBefore(middle) { low = middle + 1 } else { high = middle }
  }
  return low
}
