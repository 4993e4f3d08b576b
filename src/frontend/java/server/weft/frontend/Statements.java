package weft.frontend;

import com.sun.source.tree.AssertTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.BreakTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ContinueTree;
import com.sun.source.tree.DoWhileLoopTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.tree.YieldTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Name;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Lowers statements, and the cases of a switch expression. */
final class Statements {
  private final Unit unit;
  private final Tokens tokens;
  private final Declarations declarations;
  private final Expressions expressions;
  /** The symbols of the labels in sight. */
  private final Map<String, Integer> labels = new HashMap<>();
  /** What `return` and `yield` convert to. */
  private TypeMirror returned;
  private TypeMirror yielded;
  private int yieldLabel;

  Statements(Unit unit, Declarations declarations) {
    this.unit = unit;
    this.declarations = declarations;
    tokens = unit.tokens;
    expressions = declarations.expressions;
  }

  /** That of a method, lambda or initializer. */
  Node body(BlockTree tree, TypeMirror result) {
    TypeMirror outer = returned;
    returned = result;
    Node block = statement(tree);
    returned = outer;
    return block;
  }

  private Node statement(StatementTree tree) {
    if (!unit.isWritten(tree)) return null;
    return switch (tree.getKind()) {
      case BLOCK -> block((BlockTree) tree);
      case EXPRESSION_STATEMENT ->
          unit.node("ExpressionStatement", tree).add("Operand", expressions.unused(((ExpressionStatementTree) tree).getExpression()));
      case IF -> branch((IfTree) tree);
      case FOR_LOOP -> loop((ForLoopTree) tree);
      case ENHANCED_FOR_LOOP -> forEach((EnhancedForLoopTree) tree);
      case WHILE_LOOP -> unit.node("While", tree).add("Condition", condition(((WhileLoopTree) tree).getCondition()))
          .add("Body", statement(((WhileLoopTree) tree).getStatement()));
      case DO_WHILE_LOOP -> unit.node("DoWhile", tree).add("Body", statement(((DoWhileLoopTree) tree).getStatement()))
          .add("Condition", condition(((DoWhileLoopTree) tree).getCondition()));
      case SWITCH -> addCases(unit.node("Switch", tree), ((SwitchTree) tree).getExpression(), ((SwitchTree) tree).getCases());
      case LABELED_STATEMENT -> label((LabeledStatementTree) tree);
      case RETURN -> unit.node("Return", tree).add("Operand", expressions.read(((ReturnTree) tree).getExpression(), returned));
      case BREAK -> jump("Break", tree, ((BreakTree) tree).getLabel());
      case CONTINUE -> jump("Continue", tree, ((ContinueTree) tree).getLabel());
      case YIELD -> yielding((YieldTree) tree);
      case THROW -> throwing((ThrowTree) tree);
      case TRY -> attempt((TryTree) tree);
      case EMPTY_STATEMENT -> unit.node("Empty", tree);
      case SYNCHRONIZED -> unit.node("OtherStatement", tree).text("synchronized")
          .add("Operand", expressions.read(inParentheses(((SynchronizedTree) tree).getExpression()), null))
          .add("Body", statement(((SynchronizedTree) tree).getBlock()));
      case ASSERT -> unit.node("OtherStatement", tree).text("assert")
          .add("Condition", expressions.test(((AssertTree) tree).getCondition()))
          .add("Operand", expressions.read(((AssertTree) tree).getDetail(), null));
      default -> tree instanceof ClassTree type ? unit.node("DeclarationStatement", tree).add("None", declarations.type(type))
          : unit.node("OtherStatement", tree);
    };
  }

  private Node block(BlockTree tree) {
    Node node = unit.node("Block", tree);
    if (tree.isStatic()) node.begin = tokens.begin(tokens.from(node.begin + 1));
    for (Node each : list(tree.getStatements())) node.add("None", each);
    return node;
  }

  private List<Node> list(List<? extends StatementTree> trees) {
    List<Node> nodes = new ArrayList<>();
    for (int at = 0; at < trees.size(); at++) {
      Node node = trees.get(at) instanceof VariableTree ? variables(trees, at) : statement(trees.get(at));
      if (trees.get(at) instanceof VariableTree) at += node.children.size() - 1;
      if (node != null) nodes.add(node);
    }
    return nodes;
  }

  private Node variables(List<? extends StatementTree> trees, int first) {
    List<Node> group = declarations.group("Variable", trees, first);
    Node node = new Node("DeclarationStatement", group.get(0).begin, pastNextToken(group.get(group.size() - 1)));
    for (Node variable : group) node.add("None", variable);
    return node;
  }

  private int pastNextToken(Node node) {
    return tokens.end(tokens.from(node.end));
  }

  private static ExpressionTree inParentheses(ExpressionTree tree) {
    return ((ParenthesizedTree) tree).getExpression();
  }

  private Node condition(ExpressionTree tree) {
    return expressions.test(inParentheses(tree));
  }

  private Node branch(IfTree tree) {
    return unit.node("If", tree).add("Condition", condition(tree.getCondition()))
        .add("Then", statement(tree.getThenStatement())).add("Else", statement(tree.getElseStatement()));
  }

  private Node loop(ForLoopTree tree) {
    Node node = unit.node("For", tree);
    List<? extends StatementTree> start = tree.getInitializer();
    if (!start.isEmpty() && start.get(0) instanceof VariableTree) {
      node.add("Init", variables(start, 0));
    } else if (!start.isEmpty()) {
      Node all = sequence(start);
      node.add("Init", new Node("ExpressionStatement", all.begin, pastNextToken(all)).add("Operand", all));
    }
    node.add("Condition", expressions.test(tree.getCondition())).add("Step", sequence(tree.getUpdate()));
    return node.add("Body", statement(tree.getStatement()));
  }

  private Node sequence(List<? extends StatementTree> trees) {
    Node all = null;
    for (StatementTree tree : trees) {
      Node next = expressions.unused(((ExpressionStatementTree) tree).getExpression());
      if (all != null) {
        Node both = new Node("Binary", all.begin, next.end).text(",");
        both.name = tokens.span(tokens.from(all.end), tokens.from(all.end));
        both.type = both.converted = next.type;
        next = both.add("Left", all).add("Right", next);
      }
      all = next;
    }
    return all;
  }

  private Node forEach(EnhancedForLoopTree tree) {
    TypeMirror range = unit.typeOf(tree.getExpression());
    boolean isPlain = range.getKind() == TypeKind.ARRAY && ((ArrayType) range).getComponentType().getKind().isPrimitive()
        == unit.elementOf(tree.getVariable()).asType().getKind().isPrimitive();
    return unit.node("ForEach", tree).flag("HiddenEffects", !isPlain)
        .add("Variable", declarations.variable("Variable", tree.getVariable()))
        .add("Operand", expressions.read(tree.getExpression(), null)).add("Body", statement(tree.getStatement()));
  }

  Node switchExpression(Node node, ExpressionTree selector, List<? extends CaseTree> cases, TypeMirror result) {
    TypeMirror outerType = yielded;
    int outerLabel = yieldLabel;
    yielded = result;
    yieldLabel = unit.catalog.newSymbol("Label", "Local", "yield", 0);
    addCases(node, selector, cases);
    yielded = outerType;
    yieldLabel = outerLabel;
    return node;
  }

  /** As in C, a case holds the statement that it labels, which may be the next case. */
  private Node addCases(Node node, ExpressionTree selector, List<? extends CaseTree> cases) {
    TypeMirror type = unit.typeOf(selector);
    node.flag("HiddenEffects", !type.getKind().isPrimitive()).add("Condition", expressions.read(inParentheses(selector), null));
    List<Node> listed = new ArrayList<>();
    List<Node> waiting = new ArrayList<>();
    for (CaseTree tree : cases) {
      boolean isRule = tree.getCaseKind() == CaseTree.CaseKind.RULE;
      Node label = unit.node("Case", tree).flag("Arrow", isRule);
      for (Tree part : Unit.partsOf(tree)) {
        if (!(part instanceof StatementTree) && part != tree.getBody()) expressions.addPattern(label, part, true);
      }
      waiting.add(label);
      List<Node> body = isRule ? List.of(rule(tree.getBody())) : list(tree.getStatements());
      if (body.isEmpty()) continue;
      listed.add(nest(waiting, body.get(0)));
      listed.addAll(body.subList(1, body.size()));
    }
    if (!waiting.isEmpty()) listed.add(nest(waiting, waiting.remove(waiting.size() - 1)));
    Node block = new Node("Block", tokens.begin(tokens.from(unit.end(selector))), node.end);
    for (Node each : listed) block.add("None", each);
    return node.add("Body", block);
  }

  private static Node nest(List<Node> labels, Node statement) {
    Node inner = statement;
    while (!labels.isEmpty()) {
      Node label = labels.remove(labels.size() - 1);
      label.end = inner.end;
      inner = label.add("Body", inner);
    }
    return inner;
  }

  /** What follows the arrow of a case. */
  private Node rule(Tree body) {
    if (body instanceof StatementTree tree) return statement(tree);
    Node value = expressions.read((ExpressionTree) body, yielded);
    return new Node("ExpressionStatement", value.begin, pastNextToken(value)).flag("Yields").add("Operand", value);
  }

  private Node label(LabeledStatementTree tree) {
    String name = tree.getLabel().toString();
    Node node = unit.node("Label", tree).text(name);
    node.name = tokens.span(tokens.from(node.begin), tokens.from(node.begin));
    node.symbol = unit.catalog.newSymbol("Label", "Local", name, 0);
    Integer outer = labels.put(name, node.symbol);
    node.add("Body", statement(tree.getStatement()));
    labels.put(name, outer);
    return node;
  }

  private Node jump(String kind, Tree tree, Name label) {
    if (label == null) return unit.node(kind, tree);
    Node node = unit.node("Goto", tree).text(label.toString());
    node.symbol = labels.get(node.text);
    node.name = tokens.span(tokens.from(node.begin) + 1, tokens.from(node.begin) + 1);
    return node;
  }

  private Node yielding(YieldTree tree) {
    Node node = unit.node("Goto", tree).text("yield").flag("Yields");
    node.symbol = yieldLabel;
    return node.add("Operand", expressions.read(tree.getValue(), yielded));
  }

  private Node throwing(ThrowTree tree) {
    Node node = unit.node("ExpressionStatement", tree);
    Node thrown = new Node("Throw", node.begin, unit.end(tree.getExpression()));
    thrown.type = thrown.converted = unit.catalog.type(unit.catalog.types.getNoType(TypeKind.VOID));
    return node.add("Operand", thrown.add("Operand", expressions.read(tree.getExpression(), null)));
  }

  private Node attempt(TryTree tree) {
    Node node = unit.node("Try", tree);
    for (Tree resource : tree.getResources()) {
      Node part = resource instanceof VariableTree variable ? declarations.variable("Variable", variable)
          : expressions.read((ExpressionTree) resource, null);
      // javac counts the semicolon as part of a resource that is only named.
      if (tokens.is(tokens.before(part.end), ';')) part.end = tokens.end(tokens.before(part.end) - 1);
      node.add("Init", part.flag("HiddenEffects"));
    }
    node.add("Body", statement(tree.getBlock()));
    for (CatchTree handler : tree.getCatches()) {
      node.add("None", unit.node("Catch", handler).add("Variable", declarations.variable("Variable", handler.getParameter()))
          .add("Body", statement(handler.getBlock())));
    }
    return node.add("Finally", statement(tree.getFinallyBlock()));
  }
}
