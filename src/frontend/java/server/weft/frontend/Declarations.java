package weft.frontend;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;

/** Lowers files, classes, methods and variables. */
final class Declarations {
  final Statements statements;
  final Expressions expressions;
  private final Unit unit;
  private final Tokens tokens;

  Declarations(Unit unit) {
    this.unit = unit;
    tokens = unit.tokens;
    expressions = new Expressions(unit, this);
    statements = new Statements(unit, this);
  }

  Node file() {
    Node file = new Node("File", 0, unit.source.text.length());
    for (Tree declaration : unit.tree.getTypeDecls()) {
      if (declaration instanceof ClassTree type && unit.isWritten(type)) file.add("None", type(type));
      // A compact source file has members and no class around them.
      else if (declaration instanceof ClassTree type) addMembers(file, type);
    }
    return file;
  }

  Node type(ClassTree tree) {
    Node node = unit.node("Record", tree);
    Element element = unit.elementOf(tree);
    if (tree.getSimpleName().isEmpty()) {
      int brace = tokens.opening(tokens.before(node.end));
      node.begin = tokens.begin(brace);
      unit.declare(node, element, brace).name = null;
    } else {
      int name = tokens.from(Math.max(node.begin, unit.end(tree.getModifiers()))) + 1;
      while (name < tokens.before(node.end) && !tree.getSimpleName().contentEquals(tokens.spelling(name))) name++;
      unit.declare(node, element, name);
    }
    node.flag("Definition").flag(element.getKind().isInterface() ? "Interface" : "Class");
    addMembers(node.flag("Static", Catalog.has(element, Modifier.STATIC)), tree);
    return node;
  }

  private void addMembers(Node owner, ClassTree tree) {
    List<? extends Tree> members = tree.getMembers();
    for (int at = 0; at < members.size(); at++) {
      Tree member = members.get(at);
      if (!unit.isWritten(member)) continue;
      if (member instanceof VariableTree variable && unit.elementOf(variable).getKind() == ElementKind.ENUM_CONSTANT) {
        owner.add("None", enumerator(variable));
      } else if (member instanceof VariableTree) {
        List<Node> fields = group("Field", members, at);
        fields.get(fields.size() - 1).end = unit.end(members.get(at += fields.size() - 1));
        for (Node field : fields) owner.add("None", field);
      } else if (member instanceof MethodTree method) {
        owner.add("None", method(method));
      } else if (member instanceof ClassTree inner) {
        owner.add("None", type(inner));
      } else if (member instanceof BlockTree block) {
        Node initializer = unit.node("OtherDeclaration", block).flag("Static", block.isStatic());
        owner.add("None", initializer.add("Body", statements.body(block, null)));
      }
    }
  }

  private Node enumerator(VariableTree tree) {
    Node node = unit.declare(unit.node("Enumerator", tree), unit.elementOf(tree), nameToken(tree));
    NewClassTree made = (NewClassTree) tree.getInitializer();
    expressions.addArguments(node, made.getArguments(), unit.elementOf(made), null);
    return made.getClassBody() == null ? node : node.add("None", type(made.getClassBody()));
  }

  private Node method(MethodTree tree) {
    ExecutableElement element = (ExecutableElement) unit.elementOf(tree);
    Node node = unit.declare(unit.node("Function", tree), element, nameToken(tree));
    boolean isConstructor = element.getKind() == ElementKind.CONSTRUCTOR;
    if (!isConstructor && !Catalog.has(element, Modifier.STATIC)) unit.catalog.noteOverriding(element);
    node.flag("Static", Catalog.has(element, Modifier.STATIC)).flag("Constructor", isConstructor);
    node.flag("HiddenEffects", isConstructor || Catalog.has(element, Modifier.SYNCHRONIZED));
    for (VariableTree parameter : tree.getParameters()) node.add("Parameter", variable("Parameter", parameter));
    if (tree.getBody() == null) return node;
    return node.flag("Definition").add("Body", statements.body(tree.getBody(), element.getReturnType()));
  }

  /** The variables that share the type of `trees[first]`. The later ones begin at their names. */
  List<Node> group(String kind, List<? extends Tree> trees, int first) {
    List<Node> nodes = new ArrayList<>();
    for (Tree tree : trees.subList(first, trees.size())) {
      if (!(tree instanceof VariableTree variable) || unit.begin(tree) != unit.begin(trees.get(first))) break;
      Node node = variable(kind, variable);
      if (!nodes.isEmpty()) node.begin = node.name.begin();
      nodes.add(node);
    }
    return nodes;
  }

  /** Without the comma or semicolon that follows it. */
  Node variable(String kind, VariableTree tree) {
    if (!unit.isWritten(tree)) return null;
    Element element = unit.elementOf(tree);
    int name = nameToken(tree);
    Node node = unit.declare(unit.node(kind, tree), element, name);
    // The type of a lambda's parameter or of a `var` is javac's, and may say that it begins later.
    node.begin = Math.min(node.begin, tokens.begin(tokens.spelling(name - 1).equals("var") ? name - 1 : name));
    int last = tokens.before(node.end);
    node.end = tokens.end(tokens.is(last, ',') || tokens.is(last, ';') ? last - 1 : last);
    node.flag("Definition", !kind.equals("Parameter")).flag("Static", Catalog.has(element, Modifier.STATIC));
    ExpressionTree value = tree.getInitializer();
    return node.add("Init", expressions.read(value, element.asType()));
  }

  private int nameToken(Tree declaration) {
    return tokens.from(unit.internals.namePosition(declaration));
  }
}
