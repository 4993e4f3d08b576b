package weft.frontend;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Lowers expressions. Each is told how its parent uses it: the flags for an object, and the type it converts to. */
final class Expressions {
  private static final String READ = "Read";
  private static final String UPDATED = "Read Written";

  private final Unit unit;
  private final Tokens tokens;
  private final Catalog catalog;
  private final Declarations declarations;
  private final Conversions conversions;
  private int arrayLength;

  Expressions(Unit unit, Declarations declarations) {
    this.unit = unit;
    this.declarations = declarations;
    tokens = unit.tokens;
    catalog = unit.catalog;
    conversions = new Conversions(catalog.types, catalog.elements);
  }

  Node read(ExpressionTree tree, TypeMirror wanted) {
    return lower(tree, READ, wanted);
  }

  Node test(ExpressionTree tree) {
    return read(tree, conversions.primitive(TypeKind.BOOLEAN));
  }

  Node unused(ExpressionTree tree) {
    return lower(tree, "", null);
  }

  private Node lower(ExpressionTree tree, String use, TypeMirror wanted) {
    if (!unit.isWritten(tree)) return null;
    TypeMirror type = unit.typeOf(tree);
    Node node = parts(tree, use, type);
    if (node.type == 0) node.type = catalog.type(type);
    boolean converts = wanted != null && wanted.getKind() != TypeKind.VOID;
    node.converted = converts ? catalog.type(wanted) : catalog.type(type);
    node.flag("HiddenEffects", converts && isPrimitive(wanted) != isPrimitive(type));
    Object constant = isPrimitive(type) ? unit.internals.constantOf(tree) : null;
    if (constant instanceof Integer || constant instanceof Long) node.constant = ((Number) constant).longValue();
    return node;
  }

  private static boolean isPrimitive(TypeMirror type) {
    return type.getKind().isPrimitive();
  }

  private Node parts(ExpressionTree tree, String use, TypeMirror type) {
    if (tree instanceof BinaryTree binary) return binary(binary, type);
    if (tree instanceof UnaryTree unary) return unary(unary, type);
    if (tree instanceof CompoundAssignmentTree update) return update(update, type);
    return switch (tree.getKind()) {
      case IDENTIFIER, MEMBER_SELECT -> name(tree, use);
      case ARRAY_ACCESS -> element((ArrayAccessTree) tree, use);
      case METHOD_INVOCATION -> call((MethodInvocationTree) tree);
      case ASSIGNMENT -> operation(tree, lower(((AssignmentTree) tree).getVariable(), "Written", null),
          read(((AssignmentTree) tree).getExpression(), unit.typeOf(((AssignmentTree) tree).getVariable())));
      case PARENTHESIZED -> parentheses((ParenthesizedTree) tree, use);
      case CONDITIONAL_EXPRESSION -> conditional((ConditionalExpressionTree) tree, type);
      case TYPE_CAST -> cast((TypeCastTree) tree, type);
      case NEW_CLASS -> object((NewClassTree) tree);
      case NEW_ARRAY -> array((NewArrayTree) tree, (ArrayType) type);
      case LAMBDA_EXPRESSION -> lambda((LambdaExpressionTree) tree, type);
      case MEMBER_REFERENCE -> reference((MemberReferenceTree) tree);
      case INSTANCE_OF -> instanceOf((InstanceOfTree) tree);
      case SWITCH_EXPRESSION -> declarations.statements.switchExpression(unit.node("OtherExpression", tree).text("switch"),
          ((SwitchExpressionTree) tree).getExpression(), ((SwitchExpressionTree) tree).getCases(), type);
      default -> unit.node(tree.getKind().name().endsWith("_LITERAL") ? "Literal" : "OtherExpression", tree);
    };
  }

  /** False for a type or a package, which javac counts as expressions. */
  private boolean isValue(Tree tree) {
    return switch (tree.getKind()) {
      case IDENTIFIER, MEMBER_SELECT -> unit.elementOf(tree) instanceof VariableElement;
      case PRIMITIVE_TYPE, ARRAY_TYPE, PARAMETERIZED_TYPE, ANNOTATED_TYPE -> false;
      default -> tree instanceof ExpressionTree;
    };
  }

  private Node name(ExpressionTree tree, String use) {
    Element element = unit.elementOf(tree);
    String name = element.getSimpleName().toString();
    if (name.equals("this") || name.equals("super")) return unit.node("This", tree).text(name);
    if (name.equals("class")) return unit.node("Literal", tree);
    ExpressionTree base = tree instanceof MemberSelectTree select && isValue(select.getExpression()) ? select.getExpression() : null;
    boolean isMember = (element.getKind() == ElementKind.FIELD || element instanceof ExecutableElement)
        && !Catalog.has(element, Modifier.STATIC);
    Node node = unit.node(isMember ? "Member" : "Name", tree).flag("Arrow", isMember && base != null);
    int token = tokens.before(tokens.is(tokens.before(node.end), ';') ? node.end - 1 : node.end);
    node.add(isMember ? "Base" : "None", read(base, null));
    if (element instanceof ExecutableElement) return unit.refer(node, element, token);
    node.type = catalog.qualified(unit.typeOf(tree), element);
    if (base == null || unit.typeOf(base).getKind() != TypeKind.ARRAY) {
      return unit.refer(node, element, token).flag("LValue").flag(use, !use.isEmpty());
    }
    if (arrayLength == 0) arrayLength = catalog.newSymbol("Field", "System Member Public", name, node.type);
    node.symbol = arrayLength;
    node.name = tokens.span(token, token);
    return node.text(name);
  }

  private Node element(ArrayAccessTree tree, String use) {
    Deque<ExpressionTree> subscripts = new ArrayDeque<>();
    ExpressionTree base = tree;
    for (; base instanceof ArrayAccessTree access; base = access.getExpression()) subscripts.push(access.getIndex());
    Node node = unit.node("ArrayAccess", tree).flag("LValue").flag(use, !use.isEmpty()).add("Base", read(base, null));
    for (ExpressionTree subscript : subscripts) node.add("Subscript", read(subscript, conversions.primitive(TypeKind.INT)));
    return node;
  }

  private Node parentheses(ParenthesizedTree tree, String use) {
    Node inner = lower(tree.getExpression(), use, null);
    boolean isObject = inner.flags.contains("LValue");
    return unit.node("Paren", tree).flag("LValue", isObject).flag(use, isObject && !use.isEmpty()).add("Operand", inner);
  }

  private Node call(MethodInvocationTree tree) {
    ExpressionTree select = tree.getMethodSelect();
    Element method = unit.elementOf(select);
    boolean constructs = method.getKind() == ElementKind.CONSTRUCTOR;
    int name = tokens.before(unit.end(select));
    Node node = unit.refer(unit.node(constructs ? "Construct" : "Call", tree), method, name);
    node.flag("HiddenEffects", constructs || Catalog.has(method, Modifier.SYNCHRONIZED));
    if (!constructs) node.add("Callee", unused(select));
    else if (select instanceof MemberSelectTree outer) node.add("Base", read(outer.getExpression(), null));
    addArguments(node, tree.getArguments(), method, unit.typeOf(select));
    return node;
  }

  /** `instance` is the method's type at this call, if it is known. */
  void addArguments(Node call, List<? extends ExpressionTree> arguments, Element method, TypeMirror instance) {
    ExecutableType type = (ExecutableType) (instance instanceof ExecutableType ? instance : method.asType());
    List<? extends TypeMirror> parameters = type.getParameterTypes();
    int last = parameters.size() - 1;
    boolean spreads = ((ExecutableElement) method).isVarArgs() && parameters.get(last).getKind() == TypeKind.ARRAY
        && (arguments.size() != parameters.size() || !conversions.fits(unit.typeOf(arguments.get(last)), parameters.get(last)));
    // The constructor of an anonymous class may take the outer object first.
    int skipped = spreads ? 0 : parameters.size() - arguments.size();
    for (int at = 0; at < arguments.size(); at++) {
      TypeMirror wanted = spreads && at >= last ? ((ArrayType) parameters.get(last)).getComponentType()
          : skipped >= 0 ? parameters.get(at + skipped) : null;
      call.add("Argument", read(arguments.get(at), wanted));
    }
  }

  private Node unary(UnaryTree tree, TypeMirror type) {
    String kind = tree.getKind().name();
    boolean updates = kind.endsWith("CREMENT");
    Node operand = lower(tree.getExpression(), updates ? UPDATED : READ, updates ? null : type);
    Node node = unit.node("Unary", tree).flag("Postfix", kind.startsWith("POSTFIX")).flag("HiddenEffects", !isPrimitive(type));
    if (kind.startsWith("POSTFIX")) nameOperator(node, operand.end, node.end);
    else nameOperator(node, node.begin, operand.begin);
    return node.add("Operand", operand);
  }

  private void nameOperator(Node node, int begin, int end) {
    int first = tokens.from(begin);
    int last = tokens.before(end);
    node.name = tokens.span(first, last);
    for (int token = first; token <= last; token++) node.text += tokens.spelling(token);
  }

  private Node operation(Tree tree, Node left, Node right) {
    Node node = new Node("Binary", left.begin, unit.end(tree));
    nameOperator(node, left.end, right.begin);
    return node.add("Left", left).add("Right", right);
  }

  private Node binary(BinaryTree tree, TypeMirror type) {
    TypeMirror left = unit.typeOf(tree.getLeftOperand());
    TypeMirror right = unit.typeOf(tree.getRightOperand());
    boolean comparesObjects = !isPrimitive(left) && !isPrimitive(right) && tree.getKind().name().endsWith("EQUAL_TO");
    boolean isPlain = isPrimitive(type) && !comparesObjects;
    boolean shifts = tree.getKind().name().endsWith("SHIFT");
    Node first = read(tree.getLeftOperand(), isPlain ? conversions.promoted(left, shifts ? left : right) : null);
    Node second = read(tree.getRightOperand(), isPlain ? conversions.promoted(shifts ? right : left, right) : null);
    return operation(tree, first, second).flag("HiddenEffects", !isPrimitive(type));
  }

  private Node update(CompoundAssignmentTree tree, TypeMirror type) {
    TypeMirror right = unit.typeOf(tree.getExpression());
    boolean shifts = tree.getKind().name().contains("SHIFT");
    Node value = read(tree.getExpression(), isPrimitive(type) ? conversions.promoted(shifts ? right : type, right) : null);
    return operation(tree, lower(tree.getVariable(), UPDATED, null), value).flag("HiddenEffects", !isPrimitive(type));
  }

  private Node conditional(ConditionalExpressionTree tree, TypeMirror type) {
    return unit.node("Conditional", tree).add("Condition", test(tree.getCondition()))
        .add("Then", read(tree.getTrueExpression(), type)).add("Else", read(tree.getFalseExpression(), type));
  }

  private Node cast(TypeCastTree tree, TypeMirror type) {
    boolean isPlain = isPrimitive(type) && isPrimitive(unit.typeOf(tree.getExpression()));
    return unit.node("Cast", tree).flag("HiddenEffects", !isPlain).add("Operand", read(tree.getExpression(), null));
  }

  private Node object(NewClassTree tree) {
    Node node = unit.node("New", tree).add("Base", read(tree.getEnclosingExpression(), null));
    Element constructor = unit.elementOf(tree);
    node.symbol = catalog.symbol(constructor);
    addArguments(node.text(Catalog.nameOf(constructor)), tree.getArguments(), constructor, null);
    return tree.getClassBody() == null ? node : node.add("None", declarations.type(tree.getClassBody()));
  }

  private Node array(NewArrayTree tree, ArrayType type) {
    Node node = unit.node("New", tree);
    for (ExpressionTree length : tree.getDimensions()) node.add("Operand", read(length, conversions.primitive(TypeKind.INT)));
    if (tree.getInitializers() == null) return node;
    Node list = new Node("InitList", tokens.begin(tokens.opening(tokens.before(node.end))), node.end).flag("HiddenEffects");
    list.type = list.converted = catalog.type(type);
    for (ExpressionTree value : tree.getInitializers()) list.add("Operand", read(value, type.getComponentType()));
    return tree.getType() == null ? list : node.add("Init", list);
  }

  private Node lambda(LambdaExpressionTree tree, TypeMirror type) {
    ExecutableType shape = conversions.functionOf(type);
    Node node = unit.node("Lambda", tree).flag("Definition");
    node.symbol = catalog.newSymbol("Function", "Local Defined", "", catalog.function(shape, false));
    for (VariableTree parameter : tree.getParameters()) node.add("Parameter", declarations.variable("Parameter", parameter));
    return node.add("Body", tree.getBody() instanceof BlockTree block ? declarations.statements.body(block, shape.getReturnType())
        : read((ExpressionTree) tree.getBody(), shape.getReturnType()));
  }

  private Node reference(MemberReferenceTree tree) {
    Node node = unit.node("OtherExpression", tree).text("::");
    if (isValue(tree.getQualifierExpression())) node.add("Base", read(tree.getQualifierExpression(), null));
    if (tree.getMode() == MemberReferenceTree.ReferenceMode.NEW) return node;
    int token = tokens.before(node.end);
    Node method = unit.refer(new Node("Name", tokens.begin(token), node.end), unit.elementOf(tree), token);
    method.type = method.converted = catalog.declaredType(unit.elementOf(tree));
    return node.add("Callee", method);
  }

  private Node instanceOf(InstanceOfTree tree) {
    Node node = unit.node("OtherExpression", tree).text("instanceof").add("Operand", read(tree.getExpression(), null));
    if (tree.getPattern() != null) addPattern(node, tree.getPattern(), false);
    return node;
  }

  /** Adds the variables that a pattern or a case declares, and a case's constants and guard. */
  void addPattern(Node owner, Tree part, boolean isOfCase) {
    if (part instanceof VariableTree variable) {
      owner.add("Variable", declarations.variable("Variable", variable));
    } else if (!(part instanceof ExpressionTree value)) {
      for (Tree inner : Unit.partsOf(part)) addPattern(owner, inner, isOfCase);
    } else if (isOfCase && isValue(value) && unit.isWritten(value)) {
      boolean isGuard = tokens.spelling(tokens.before(unit.begin(value))).equals("when");
      owner.add(isGuard ? "Condition" : "Operand", isGuard ? test(value) : inConstantContext(read(value, null)));
    }
  }

  private static Node inConstantContext(Node node) {
    for (Node child : node.children) inConstantContext(child);
    return node.flag("ConstantContext");
  }
}
