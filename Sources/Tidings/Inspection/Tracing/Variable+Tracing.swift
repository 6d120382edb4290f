#if DEBUG
  extension Variable {
    @usableFromInline
    func labelNode() { node?.setLabel(debugLabel) }

    /// Words for the value as it is now. A copy would keep it from changing in place, so unless it is plain
    /// bits, there are none outside a trace.
    private var wordsForValue: Words? {
      if _isPOD(Value.self) {
        let value = storage.value
        return Words(Wording.of(value))
      }
      guard Tracer.isTracing else { return nil }
      let text = Tracer.wordingApart { Wording.of(storage.value) }
      return Words(text)
    }

    func noteValueBeforeChange() { wordsBeforeChange = wordsForValue }

    /// `update` is nil for a change in place.
    @usableFromInline
    func beginTrace(of update: Update<Value>?, naming author: AnyAuthor?) -> Tracer.Frame? {
      if let update { return Tracer.begin(update, of: debugLabel, naming: author) }
      if isInList { return nil }
      var words = Words("changed in place")
      if let old = wordsBeforeChange.take(), let new = wordsForValue {
        words = Words("\(old.wording) → \(new.wording)")
      }
      let frame = Tracer.begin(words, of: debugLabel, naming: author)
      // Only a held update lets an observed Var change in place.
      if existingChannel?.isObserved == true { Tracer.append(", merged into the update before") }
      return frame
    }

    func noteBound() {
      debugLabel.setPartners { [weak self] in
        self?.existingLinks?.partners.compactMap { ($0.object as? Variable)?.debugLabel } ?? []
      }
    }
  }

  extension Update: Worded {
    package var wording: String { "\(Wording.of(old)) → \(Wording.of(new))" }
  }
#endif
