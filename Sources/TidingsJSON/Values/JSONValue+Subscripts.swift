// Each edit takes the storage out of the value while it lasts, so that a loop over a long array copies nothing.

extension JSONValue {
  /// The member with this key. Assigning nil removes it. What is no object has no members, and ignores them.
  public subscript(key: String) -> JSONValue? {
    get { json[.key(key)].map(JSONValue.init(json:)) }
    _modify {
      guard case .object(var members) = json else {
        var nothing: JSONValue?
        yield &nothing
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

  /// The element at this offset. Assigning nil removes it, and assigning at the count appends. Any other offset that is
  /// out of range, or one in what is no array, gives nil and ignores what is assigned.
  public subscript(offset: Int) -> JSONValue? {
    get {
      guard case .array(let elements) = json, elements.indices ~= offset else { return nil }
      return JSONValue(json: elements[offset])
    }
    _modify {
      guard case .array(var elements) = json, 0...elements.count ~= offset else {
        var nothing: JSONValue?
        yield &nothing
        return
      }
      json = .null
      let isThere = offset < elements.count
      var value: JSONValue? =
        isThere ? JSONValue(json: exchange(&elements[offset], with: .null)) : .none
      defer {
        elements.replaceSubrange(
          offset..<offset + (isThere ? 1 : 0), with: value.map { [$0.json] } ?? [])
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

  /// The element at this offset. Assigning the first where there is no value makes an array.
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
