// Each edit takes the storage out of the value while it lasts, so that a loop over a long array copies nothing.

extension JSONValue {
  /// The member with this key. Assigning nil removes it. Assigning a value to what is no object makes it one.
  public subscript(key: String) -> JSONValue? {
    get { json[.key(key)].map(JSONValue.init(json:)) }
    _modify {
      guard case .object(var members) = json else {
        var value: JSONValue?
        defer { if let value { json = .object([(key, value.json)]) } }
        yield &value
        return
      }
      json = .null
      let index = members.firstIndex { $0.key == key }
      var value = index.map { JSONValue(json: exchange(&members[$0].value, with: .null)) }
      defer {
        switch (index, value) {
        case (let index?, let value?): members[index].value = value.json
        case (let index?, nil): members.remove(at: index)
        case (nil, let value?): members.append((key, value.json))
        case (nil, nil): break
        }
        json = .object(members)
      }
      yield &value
    }
  }

  /// The element at this offset. Assigning nil removes it. A value that is assigned outside the array is added at the
  /// nearer end, and assigning one to what is no array makes it one.
  public subscript(offset: Int) -> JSONValue? {
    get {
      guard case .array(let elements) = json, elements.indices ~= offset else { return nil }
      return JSONValue(json: elements[offset])
    }
    _modify {
      guard case .array(var elements) = json else {
        var value: JSONValue?
        defer { if let value { json = .array([value.json]) } }
        yield &value
        return
      }
      json = .null
      let (isThere, start) = (elements.indices ~= offset, min(max(offset, 0), elements.count))
      var value: JSONValue? =
        isThere ? JSONValue(json: exchange(&elements[offset], with: .null)) : .none
      defer {
        elements.replaceSubrange(
          start..<start + (isThere ? 1 : 0), with: value.map { [$0.json] } ?? [])
        json = .array(elements)
      }
      yield &value
    }
  }
}

/// These let subscripts follow each other with no question marks.
extension JSONValue? {
  /// The member with this key. Assigning one where there is no value makes an object.
  public subscript(key: String) -> JSONValue? {
    get { self?[key] }
    _modify {
      let wasMissing = self == .none
      var object = take() ?? [:]
      defer { self = wasMissing && object == [:] ? .none : object }
      yield &object[key]
    }
  }

  /// The element at this offset. Assigning one where there is no value makes an array.
  public subscript(offset: Int) -> JSONValue? {
    get { self?[offset] }
    _modify {
      let wasMissing = self == .none
      var array = take() ?? []
      defer { self = wasMissing && array == [] ? .none : array }
      yield &array[offset]
    }
  }
}
