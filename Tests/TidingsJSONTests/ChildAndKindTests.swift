import SampleModel
import TestSupport
import Testing

@Suite struct ChildAndKindTests {
  private let board = Board(Card(1, "a"))

  @Test func childIsAnObjectThatARestoreKeepsMakesOrDrops() throws {
    let card = board.cards[0]
    try card.restore(#"{"id":1,"reminder":{"hour":7}}"#)
    let made = try #require(card.reminder.value)
    #expect(try card.json.contains(#""reminder":{"hour":7,"steps":[]}"#))
    let report = try card.restore(#"{"id":1,"reminder":{"hour":8,"bell":1}}"#)
    #expect(
      card.reminder.value === made && made.hour.value == 8
        && report.unknownKeys == ["reminder.bell"])
    try card.restore(#"{"id":1}"#)
    #expect(card.reminder.value == nil)
  }

  @Test func childWithAnIDIsKeptByIt() throws {
    final class Stage: VarContainer {
      let (star, cast) = (Var<Shape?>(), VarList([Shape(id: 1)]))
      var varOptions: [VarOption] { [.child(star) { Shape(id: 0) }] }
    }
    let (stage, copy) = (Stage(), Stage())
    let first = stage.cast[0]
    try copy.apply(stage.patches { try stage.restore(#"{"cast":[],"star":{"id":1}}"#) })
    #expect(stage.star.value === first)
    try copy.apply(stage.patches { try stage.restore(#"{"cast":[{"id":1}],"star":{"id":2}}"#) })
    #expect(try stage.star.value?.id == 2 && stage.cast[0] === first && copy.json == stage.json)
    stage.star <- Circle(id: 3)
    #expect(#expect(throws: VarContainerError.self) { try stage.json }?.keyPath == "star")
  }

  @Test func treeReachesIntoChildrenAndKinds() throws {
    let (tree, reminder, card) = (try ModelTree(board), Reminder(), board.cards[0])
    let counts = Recorder(tree.all(Reminder.self).map { $0.insertions.count - $0.removals.count })
    card.reminder <- reminder
    board.look.shapes <- [Circle(id: 1), Square(id: 2)]
    #expect(
      tree.parent(of: reminder) === card && tree.all(Shape.self).count == 2
        && tree.all(Circle.self).count == 1)
    #expect(tree.element(Shape.self, id: 2) is Square && tree.element(Circle.self, id: 2) == nil)
    #expect(tree.remove(reminder) && card.reminder.value == nil && counts.messages == [1, -1])
  }

  @Test func kindsAreSavedWithTheirNames() throws {
    let (look, circle) = (board.look, Circle(id: 1))
    look.shapes <- [circle, Shape(id: 2)]
    #expect(try look.json.contains(#"[{"id":1,"radius":1,"type":"circle","x":0},{"id":2,"x":0}]"#))
    let report = try look.restore(
      #"{"shapes":[{"id":2,"type":"square","side":4},{"id":1,"type":"circle"}]}"#)
    #expect(
      (look.shapes[0] as? Square)?.side.value == 4 && look.shapes[1] === circle
        && report.unknownKeys.isEmpty)
    try look.patch(
      #"{"op":"remove","path":"/shapes/1/radius"}"#,
      #"{"op":"replace","path":"/shapes/1/type","value":"square"}"#)
    #expect(look.shapes[1] is Square)
    let error = #expect(throws: VarContainerError.self) {
      try look.restore(#"{"shapes":[{"id":1,"type":"star"}]}"#)
    }
    #expect(
      error?.description
        == #"shapes[0].type: "star" is not one of the list's kinds (circle, square)."#)
  }

  @Test func elementMayMoveToAListThatHasAnotherNameForIt() throws {
    final class Canvas: VarContainer {
      let (front, back) = (VarList<Shape>([Circle(id: 1)]), VarList<Shape>())
      var varOptions: [VarOption] {
        [.kinds(front, ["circle": Circle.self]), .kinds(back, ["disc": Circle.self])]
      }
    }
    let (canvas, copy) = (Canvas(), Canvas())
    try copy.apply(canvas.patches { withBatch { canvas.back.append(canvas.front.remove(at: 0)) } })
    #expect(try copy.json == canvas.json && copy.json.contains("disc"))
  }

  @Test func kindsThatCouldNotBeToldApartAreAnError() {
    class Base: IdentifiedContainer {
      let id: Int
      required init(id: Int) { self.id = id }
    }
    final class Typed: Base { let type = Var("") }
    final class Canvas: VarContainer {
      let shapes = VarList<Base>([Typed(id: 1)])
      let kinds: [String: Base.Type]
      init(_ kinds: [String: Base.Type]) { self.kinds = kinds }
      var varOptions: [VarOption] { [.kinds(shapes, kinds)] }
    }
    let cases: [([String: Base.Type], String)] = [
      (["a": Typed.self], #"as "type""#), (["a": Base.self], ".kinds"),
      (["a": Typed.self, "b": Typed.self], "two names"),
    ]
    for (kinds, cause) in cases {
      #expect(
        #expect(throws: VarContainerError.self) { try Canvas(kinds).json }?.reason.contains(cause)
          == true)
    }
  }
}
