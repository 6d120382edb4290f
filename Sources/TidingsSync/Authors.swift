/// Knows the site of each local author, and the `Collaborator` of each other site.
final class Authors {
  private let sites: Sites
  private let ownName: String
  private let name: (AnyAuthor) -> String?
  /// Both by name.
  @exclusivity(unchecked) private var ownSites = KeyedList<String, Int>()
  private var collaborators = KeyedList<String, Collaborator>()

  init(of sites: Sites, as ownName: String, name: @escaping (AnyAuthor) -> String?) {
    (self.sites, self.ownName, self.name) = (sites, ownName, name)
  }

  /// It runs the user's closure.
  func site(of author: AnyAuthor) -> Int {
    let name = name(author) ?? (author as? Collaborator)?.name ?? ownName
    if let site = ownSites[name] { return site }
    let site = sites.addOwn(.init(name: name))
    ownSites.set(site, for: name)
    return site
  }

  func collaborator(_ name: String) -> Collaborator {
    if let known = collaborators[name] { return known }
    let collaborator = Collaborator(name: name)
    collaborators.set(collaborator, for: name)
    return collaborator
  }

  func collaborator(at site: Int) -> Collaborator { collaborator(sites[site].profile.name) }
}
