import SampleModel
import Testing
import TidingsSync

/// Exchanges all, and expects the two, and a third that opens their data, to be the same.
func sync(
  _ one: Device<Board>, _ other: Device<Board>, sourceLocation: SourceLocation = #_sourceLocation
) throws {
  try exchange(one, other)
  let third = try Device("third", Board(), time: 1e9)
  try third.replica.merge(one.replica.data())
  for device in [other, third] {
    #expect(device.json == one.json, sourceLocation: sourceLocation)
    #expect(device.conflicts == one.conflicts, sourceLocation: sourceLocation)
  }
  #expect(one.replica.version == other.replica.version, sourceLocation: sourceLocation)
}
