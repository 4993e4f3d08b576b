package weft.frontend;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;

/** Checks some of the program's files, and gives the trees of some of those. */
final class Parse {
  private final Sources sources;
  private final Errors errors;

  Parse(Sources sources) {
    this.sources = sources;
    errors = new Errors(sources);
  }

  void answer(Message.In request, Message.Out answer) throws IOException, ReflectiveOperationException {
    List<String> checked = request.texts();
    List<String> wanted = request.texts();
    errors.allowsUnfinished = request.flag();
    Set<Source> given = new LinkedHashSet<>();
    for (String path : checked) given.add(sources.at(path));
    for (Source source : sources.all()) {
      if (source.classes == null || source.isModule()) given.add(source);
    }
    for (Source source : given) checkEncoding(source);
    JavacTask task = sources.task(sources.files(given), given, errors, "-proc:none", "-XDallowStringFolding=false",
        "-Xmaxerrs", "1000000");
    Map<String, CompilationUnitTree> units = new HashMap<>();
    for (CompilationUnitTree unit : task.parse()) units.put(sources.index(unit).path, unit);

    Internals internals = new Internals();
    // The first analysis declares the classes, so that the second can name them.
    if (errors.isEmpty()) internals.analyze(task, List.of());
    if (errors.isEmpty()) internals.analyze(task, classesOf(task, checked, units));

    Catalog catalog = errors.isEmpty() && !wanted.isEmpty() ? new Catalog(task, sources.classes().keySet()) : null;
    Message.Out trees = new Message.Out().number(wanted.size());
    for (String path : catalog == null ? List.<String>of() : wanted) {
      Unit unit = new Unit(task, units.get(path), sources.at(path), catalog, internals);
      try {
        unit.write(new Declarations(unit).file(), trees);
      } catch (Unit.TooDeep deep) {
        errors.add(sources.at(path), deep.position, deep.getMessage());
      }
    }
    errors.write(answer);
    if (catalog == null || !errors.isEmpty()) return;
    catalog.write(answer.number(Runtime.version().feature()));
    answer.append(trees);
  }

  private void checkEncoding(Source source) {
    if (source.undecodable.isEmpty()) return;
    Tokens tokens = new Tokens(source.text);
    for (int position : source.undecodable) {
      if (tokens.isInComment(position)) continue;
      errors.add(source, position, "unmappable character for encoding " + sources.encoding + "\nname the right one with -encoding");
      return;
    }
  }

  private static List<Element> classesOf(JavacTask task, List<String> paths, Map<String, CompilationUnitTree> units) {
    Trees trees = Trees.instance(task);
    List<Element> classes = new ArrayList<>();
    for (String path : paths) {
      TreePath root = new TreePath(units.get(path));
      for (Tree declaration : units.get(path).getTypeDecls()) {
        Element declared = trees.getElement(new TreePath(root, declaration));
        if (declared != null) classes.add(declared);
      }
    }
    return classes;
  }
}
