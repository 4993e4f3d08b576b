package weft.frontend;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.lang.model.element.Element;
import javax.lang.model.type.TypeMirror;

/** One analysed file: what the lowering asks of it, and how its tree is sent. */
final class Unit {
  /** The same as for C, since what reads the tree recurses too. */
  private static final int MAX_DEPTH = 10000;

  final CompilationUnitTree tree;
  final Source source;
  final Catalog catalog;
  final Internals internals;
  final Tokens tokens;
  private final Trees trees;
  private final SourcePositions positions;
  private final TreePath root;

  static final class TooDeep extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int position;

    TooDeep(int position) {
      super("this code is nested more than " + MAX_DEPTH + " levels deep");
      this.position = position;
    }
  }

  Unit(JavacTask task, CompilationUnitTree tree, Source source, Catalog catalog, Internals internals) {
    this.tree = tree;
    this.source = source;
    this.catalog = catalog;
    this.internals = internals;
    tokens = new Tokens(source.text);
    trees = Trees.instance(task);
    positions = trees.getSourcePositions();
    root = new TreePath(tree);
  }

  int begin(Tree part) {
    return (int) positions.getStartPosition(tree, part);
  }

  int end(Tree part) {
    return (int) positions.getEndPosition(tree, part);
  }

  /** False for null, and for what javac adds: a default constructor, a call of super(). */
  boolean isWritten(Tree part) {
    return part != null && begin(part) >= 0 && end(part) > begin(part);
  }

  Node node(String kind, Tree part) {
    return new Node(kind, begin(part), end(part));
  }

  Element elementOf(Tree part) {
    return trees.getElement(new TreePath(root, part));
  }

  TypeMirror typeOf(Tree part) {
    return trees.getTypeMirror(new TreePath(root, part));
  }

  /** Makes the node declare or refer to the element, under the name that is the token. */
  Node refer(Node node, Element element, int token) {
    node.symbol = catalog.symbol(element);
    node.name = tokens.span(token, token);
    return node.text(Catalog.nameOf(element));
  }

  Node declare(Node node, Element element, int token) {
    refer(node, element, token);
    node.type = catalog.declaredType(element);
    long line = tree.getLineMap().getLineNumber(node.name.begin());
    int column = source.byteAt(node.name.begin()) - source.byteAt((int) tree.getLineMap().getStartPosition(line)) + 1;
    catalog.place(node.symbol, source.path, (int) line, column);
    return node;
  }

  /** The parts of any tree, also of one that came to the language after Java 17. */
  static List<Tree> partsOf(Tree whole) {
    List<Tree> parts = new ArrayList<>();
    whole.accept(new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree part, Void unused) {
        if (part != null) parts.add(part);
        return null;
      }
    }, null);
    return parts;
  }

  void write(Node file, Message.Out out) {
    out.text(source.path).text(tree.getPackageName() == null ? "" : tree.getPackageName().toString());
    tokens.addIdentifiersTo(catalog.identifiers);
    writeTrivia(out);
    writeNode(file, out, 0);
  }

  private void writeTrivia(Message.Out out) {
    Map<Integer, Node> trivia = new TreeMap<>();
    for (Tokens.Span comment : tokens.comments) trivia.put(comment.begin(), new Node("Comment", comment.begin(), comment.end()));
    if (tree.getPackage() != null) trivia.put(begin(tree.getPackage()), node("OtherDirective", tree.getPackage()));
    for (ImportTree line : tree.getImports()) {
      if (isWritten(line)) trivia.put(begin(line), node("Include", line));
    }
    List<Node> outermost = new ArrayList<>();
    for (Node each : trivia.values()) {
      if (outermost.isEmpty() || outermost.get(outermost.size() - 1).end <= each.begin) outermost.add(each);
    }
    out.number(outermost.size());
    for (Node each : outermost) out.number(catalog.word(each.kind)).number(source.byteAt(each.begin)).number(source.byteAt(each.end));
  }

  private void writeNode(Node node, Message.Out out, int depth) {
    if (depth > MAX_DEPTH) throw new TooDeep(node.begin);
    Tokens.Span name = node.name != null ? node.name : new Tokens.Span(node.begin, node.begin);
    out.number(catalog.word(node.kind)).number(catalog.word(node.role)).number(catalog.word(node.flags));
    out.number(source.byteAt(node.begin)).number(source.byteAt(node.end));
    out.number(source.byteAt(name.begin())).number(source.byteAt(name.end()));
    out.number(node.type).number(node.converted).number(node.symbol).number(catalog.word(node.text));
    out.flag(node.constant != null);
    if (node.constant != null) out.number((int) (node.constant >> Integer.SIZE)).number(node.constant.intValue());
    out.number(node.children.size());
    for (Node child : node.children) writeNode(child, out, depth + 1);
  }
}
