#if DEBUG
  extension ListEdit: Worded {
    package var wording: String {
      let linked = Set(splice.arrivals.compactMap(\.link))
      let removed = splice.departures.indices.filter { !linked.contains($0) }
      // Removals are numbered from -1 down, so that only the few that are shown get words.
      return Wording.list(removed.map { -1 - $0 } + splice.arrivals.indices) { index in
        if index < 0 {
          return "removed \(Wording.of(old[-1 - index])) at \(splice.departures[-1 - index])"
        }
        let (arrival, element) = (splice.arrivals[index], Wording.of(new[index]))
        guard let link = arrival.link else { return "inserted \(element) at \(arrival.offset)" }
        return arrival.isReplaced
          ? "replaced \(Wording.of(old[link])) with \(element) at \(arrival.offset)"
          : "moved \(element) from \(splice.departures[link]) to \(arrival.offset)"
      }
    }
  }

  extension ListChange: Worded {
    package var wording: String { edit.wording }
  }
#endif
