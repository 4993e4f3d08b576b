package weft.frontend;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;

/** Compiles the program to a folder, with the user's line numbers and the runtime if it uses that, and packs a jar. */
final class Build {
  private static final String RUNTIME_PACKAGE = "weft/";
  /** The same sources give the same jar. */
  private static final LocalDateTime ENTRY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private final Sources sources;
  /** For each woven file, the user's line for each of its own. */
  private final Map<Source, int[]> lines = new HashMap<>();
  /** The source of each class, or null, by its binary name. */
  private final Map<String, Source> written = new LinkedHashMap<>();
  private final List<String> mainClasses = new ArrayList<>();

  Build(Sources sources) {
    this.sources = sources;
  }

  void answer(Message.In request, Message.Out answer) throws IOException {
    for (int left = request.number(); left > 0; left--) {
      Source source = sources.at(request.text());
      int[] table = new int[request.number()];
      for (int at = 0; at < table.length; at++) table[at] = request.number();
      lines.put(source, table);
    }
    Path folder = Path.of(request.text());
    String runtime = request.text();
    Errors errors = new Errors(sources);
    Set<Source> given = new LinkedHashSet<>(sources.all());
    boolean succeeded = sources.task(noting(sources.files(given)), given, errors, "-d", folder.toString()).call();
    if (!succeeded && errors.isEmpty()) {
      List<String> report = sources.output.toString().lines().limit(4).toList();
      throw new Mistake("javac crashed while it compiled the program", String.join("\n", report));
    }
    errors.write(answer);
    if (!succeeded) return;
    if (finishClasses(folder)) unpack(runtime, folder);
    String jar = request.text();
    String mainClass = chooseMainClass(request.text());
    if (!jar.isEmpty()) pack(folder, manifestOf(mainClass, request.texts()), Path.of(jar));
    answer.text(mainClass).texts(mainClasses);
  }

  private JavaFileManager noting(JavaFileManager files) {
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject sibling)
          throws IOException {
        if (kind == JavaFileObject.Kind.CLASS) written.put(name, sources.of(sibling));
        return super.getJavaFileForOutput(location, name, kind, sibling);
      }
    };
  }

  /** Returns whether they need the runtime. */
  private boolean finishClasses(Path folder) throws IOException {
    boolean usesRuntime = false;
    for (Map.Entry<String, Source> each : written.entrySet()) {
      Path file = folder.resolve(each.getKey().replace('.', '/') + ".class");
      byte[] bytes = Files.readAllBytes(file);
      ClassFile read = new ClassFile(bytes, lines.get(each.getValue()));
      if (lines.containsKey(each.getValue())) Files.write(file, bytes);
      if (read.hasMain && each.getValue() != null) mainClasses.add(each.getKey());
      usesRuntime |= read.refersTo(RUNTIME_PACKAGE);
    }
    mainClasses.sort(null);
    return usesRuntime;
  }

  private String chooseMainClass(String named) {
    if (named.isEmpty()) return mainClasses.size() == 1 ? mainClasses.get(0) : "";
    for (String name : mainClasses) {
      if (name.replace('$', '.').equals(named.replace('$', '.'))) return name;
    }
    // It may inherit its main method.
    if (written.containsKey(named)) return named;
    throw new Mistake("the program has no class '" + named + "'",
        mainClasses.isEmpty() ? "" : "these have a main method: " + String.join(", ", mainClasses));
  }

  private static void unpack(String jar, Path folder) throws IOException {
    if (jar.isEmpty()) return;
    try (ZipFile runtime = new ZipFile(jar)) {
      for (ZipEntry entry : runtime.stream().toList()) {
        Path target = folder.resolve(entry.getName());
        if (entry.isDirectory() || entry.getName().equals(JarFile.MANIFEST_NAME) || Files.exists(target)) continue;
        Files.createDirectories(target.getParent());
        Files.copy(runtime.getInputStream(entry), target);
      }
    }
  }

  private static Manifest manifestOf(String mainClass, List<String> classPath) {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    if (!mainClass.isEmpty()) attributes.put(Attributes.Name.MAIN_CLASS, mainClass);
    StringJoiner addresses = new StringJoiner(" ");
    for (String entry : classPath) addresses.add(Path.of(entry).toUri().toASCIIString());
    if (!classPath.isEmpty()) attributes.put(Attributes.Name.CLASS_PATH, addresses.toString());
    // Without it, Java 24 and later warn when the runtime loads its library.
    attributes.putValue("Enable-Native-Access", "ALL-UNNAMED");
    return manifest;
  }

  private static void pack(Path folder, Manifest manifest, Path jar) throws IOException {
    Set<String> names = new TreeSet<>();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) names.add(folder.relativize(file).toString());
    }
    names.remove(JarFile.MANIFEST_NAME);
    try (OutputStream file = new BufferedOutputStream(Files.newOutputStream(jar));
        ZipOutputStream zip = new ZipOutputStream(file)) {
      startEntry(zip, JarFile.MANIFEST_NAME);
      manifest.write(zip);
      for (String name : names) {
        startEntry(zip, name);
        Files.copy(folder.resolve(name), zip);
      }
    }
  }

  private static void startEntry(ZipOutputStream zip, String name) throws IOException {
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(ENTRY_TIME);
    zip.putNextEntry(entry);
  }
}
