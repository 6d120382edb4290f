/// Puts `@Tracked` on each stored `var` of a class.
///
/// ```swift
/// @Trackable final class Profile {
///   var name = ""
///   @Untracked var drafts = 0
/// }
/// ```
///
/// It skips constants, and computed and static properties. It warns about a stored property that
/// can't take a wrapper.
@attached(member)
@attached(memberAttribute)
public macro Trackable() = #externalMacro(module: "TidingsMacroPlugin", type: "Trackable")

/// Keeps ``Trackable()`` from tracking one property.
@attached(peer)
public macro Untracked() = #externalMacro(module: "TidingsMacroPlugin", type: "Untracked")

/// Makes each top-level assignment in an observer's method a binding, which runs again, alone, when
/// anything it read changes.
///
/// ```swift
/// @TrackedBindings func bind() {
///   label.text = profile.name
/// }
/// ```
///
/// Other statements run once. The observer's receiver owns the bindings, which don't keep the
/// observer alive. Calling the method again replaces them.
@attached(body)
public macro TrackedBindings() =
  #externalMacro(module: "TidingsMacroPlugin", type: "TrackedBindings")
