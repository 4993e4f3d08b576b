package weft.frontend;

import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.type.TypeMirror;

/** The few things that javac knows and its tree API doesn't offer. The jar's manifest gives access to them. */
final class Internals {
  private final Field position;
  private final Field type;
  private final Method constant;
  private final Method analyze;

  Internals() throws ReflectiveOperationException {
    Class<?> tree = Class.forName("com.sun.tools.javac.tree.JCTree");
    position = tree.getField("pos");
    type = tree.getField("type");
    constant = Class.forName("com.sun.tools.javac.code.Type").getMethod("constValue");
    analyze = Class.forName("com.sun.tools.javac.api.JavacTaskImpl").getMethod("analyze", Iterable.class);
  }

  /** Where a variable's or method's name stands. */
  int namePosition(Tree declaration) {
    try {
      return position.getInt(declaration);
    } catch (ReflectiveOperationException denied) {
      throw new IllegalStateException(denied);
    }
  }

  /** The value of a constant expression, with booleans and characters as integers; else null. */
  Object constantOf(Tree expression) {
    try {
      TypeMirror known = (TypeMirror) type.get(expression);
      return known == null ? null : constant.invoke(known);
    } catch (ReflectiveOperationException denied) {
      throw new IllegalStateException(denied);
    }
  }

  /** Checks the bodies of these classes alone, not those of every class that they name. */
  void analyze(JavacTask task, List<Element> classes) throws ReflectiveOperationException {
    try {
      analyze.invoke(task, classes);
    } catch (InvocationTargetException failure) {
      throw new IllegalStateException(failure.getCause());
    }
  }
}
