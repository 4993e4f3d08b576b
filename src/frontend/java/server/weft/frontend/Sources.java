package weft.frontend;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.tools.DiagnosticListener;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** The program's files as they are now, and its flags. javac reads a file only when it needs one of its classes. */
final class Sources {
  private final JavaCompiler compiler;
  private Map<String, Source> byPath = new LinkedHashMap<>();
  private List<String> flags;
  private StandardJavaFileManager disk;
  /** The name of the program's module, if it has one. */
  private String module;
  Charset encoding;
  /** What the last task printed besides its errors, as it does when javac itself crashes. */
  StringWriter output;

  Sources(JavaCompiler compiler) {
    this.compiler = compiler;
  }

  /** Reads the flags and the list of files, with the text of those that have changed. */
  void update(Message.In request) {
    List<String> given = request.texts();
    encoding = encodingIn(given);
    if (!given.equals(flags)) disk = compiler.getStandardFileManager(null, Locale.ROOT, encoding);
    flags = given;
    Map<String, Source> current = new LinkedHashMap<>();
    for (int left = request.number(); left > 0; left--) {
      String path = request.text();
      current.put(path, request.flag() ? new Source(path, request.bytes(), encoding) : byPath.get(path));
    }
    byPath = current;
  }

  private static Charset encodingIn(List<String> flags) {
    int at = flags.lastIndexOf("-encoding");
    if (at < 0) return StandardCharsets.UTF_8;
    String name = flags.get(at + 1);
    try {
      Charset encoding = Charset.forName(name);
      if (new String(new byte[] {'{', '\n'}, encoding).equals("{\n")) return encoding;
    } catch (IllegalArgumentException unknown) {
      throw new Mistake("unsupported encoding: " + name, "");
    }
    throw new Mistake("can't edit sources in " + name + ", which doesn't hold ASCII as it is", "convert them to UTF-8");
  }

  Source at(String path) {
    return byPath.get(path);
  }

  Collection<Source> all() {
    return byPath.values();
  }

  /** Notes which classes a file holds. */
  Source index(CompilationUnitTree unit) {
    Source source = of(unit.getSourceFile());
    String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
    source.classes = new ArrayList<>();
    for (Tree declaration : unit.getTypeDecls()) {
      if (declaration instanceof ClassTree type) source.classes.add(prefix + type.getSimpleName());
    }
    return source;
  }

  /** The program's file that javac means by this object, or null. */
  Source of(FileObject file) {
    return file == null ? null : byPath.get(file.getName());
  }

  /** Each top-level class by its qualified name. */
  Map<String, Source> classes() {
    Map<String, Source> classes = new HashMap<>();
    for (Source source : all()) {
      if (source.classes != null) for (String name : source.classes) classes.put(name, source);
    }
    return classes;
  }

  JavaFileManager files(Set<Source> given) {
    return new Files(given);
  }

  JavacTask task(JavaFileManager files, Set<Source> given, DiagnosticListener<JavaFileObject> listener, String... more) {
    output = new StringWriter();
    List<String> options = new ArrayList<>(flags);
    options.addAll(List.of(more));
    options.addAll(List.of("-Xprefer:source", "-Xlint:none", "-nowarn"));
    // weft's runtime is on the class path, which a module doesn't read unasked.
    for (Source source : given) {
      if (source.isModule()) module = new Tokens(source.text).wordsBetween("module", '{');
    }
    if (module != null) options.addAll(List.of("--add-reads", module + "=ALL-UNNAMED"));
    try {
      JavacTask task = (JavacTask) compiler.getTask(output, files, listener, options, null, given);
      task.setLocale(Locale.ROOT);
      return task;
    } catch (IllegalArgumentException | IllegalStateException wrong) {
      throw new Mistake("javac: " + wrong.getMessage().replaceFirst("^(error|warning): ", ""), "");
    }
  }

  /** A file under the name of one of its classes. */
  private static final class Listed extends SimpleJavaFileObject {
    final String className;
    private final Source source;

    Listed(String className, Source source) {
      super(source.toUri(), Kind.SOURCE);
      this.className = className;
      this.source = source;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return source.text;
    }

    @Override
    public String getName() {
      return source.path;
    }
  }

  /** Puts the program's files on the source path, in place of what the disk has under their names. */
  private final class Files extends ForwardingJavaFileManager<JavaFileManager> {
    private final Set<Source> given;
    private final Map<String, Source> classes = classes();

    Files(Set<Source> given) {
      super(disk);
      this.given = given;
    }

    @Override
    public Iterable<JavaFileObject> list(Location location, String name, Set<JavaFileObject.Kind> kinds, boolean recurse)
        throws IOException {
      Iterable<JavaFileObject> found = super.list(location, name, kinds, recurse);
      if (location != StandardLocation.SOURCE_PATH) return found;
      List<JavaFileObject> files = new ArrayList<>();
      for (Map.Entry<String, Source> each : classes.entrySet()) {
        String owner = each.getKey().substring(0, Math.max(0, each.getKey().lastIndexOf('.')));
        if (owner.equals(name) && !given.contains(each.getValue())) files.add(new Listed(each.getKey(), each.getValue()));
      }
      for (JavaFileObject file : found) {
        if (!classes.containsKey(inferBinaryName(location, file))) files.add(file);
      }
      return files;
    }

    @Override
    public String inferBinaryName(Location location, JavaFileObject file) {
      return file instanceof Listed listed ? listed.className : super.inferBinaryName(location, file);
    }

    @Override
    public boolean contains(Location location, FileObject file) throws IOException {
      return file instanceof SimpleJavaFileObject ? location == StandardLocation.SOURCE_PATH : super.contains(location, file);
    }

    @Override
    public boolean isSameFile(FileObject first, FileObject second) {
      boolean isOurs = first instanceof SimpleJavaFileObject || second instanceof SimpleJavaFileObject;
      return isOurs ? first.toUri().equals(second.toUri()) : super.isSameFile(first, second);
    }
  }
}
