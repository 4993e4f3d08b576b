package weft.frontend;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaFileObject;

/** javac's errors, with their places in bytes. */
final class Errors implements DiagnosticListener<JavaFileObject> {
  private record Entry(String path, int offset, String text) {}

  /** What a strategy leaves between two of its steps: a class that has yet to get its methods, say. */
  private static final Set<String> UNFINISHED = Set.of("compiler.err.does.not.override.abstract",
      "compiler.err.method.does.not.override.superclass", "compiler.err.missing.ret.stmt",
      "compiler.err.var.might.not.have.been.initialized", "compiler.err.var.not.initialized.in.default.constructor");

  boolean allowsUnfinished;
  private final Sources sources;
  private final List<Entry> entries = new ArrayList<>();

  Errors(Sources sources) {
    this.sources = sources;
  }

  @Override
  public void report(Diagnostic<? extends JavaFileObject> diagnostic) {
    if (diagnostic.getKind() != Diagnostic.Kind.ERROR || allowsUnfinished && UNFINISHED.contains(diagnostic.getCode())) return;
    JavaFileObject file = diagnostic.getSource();
    Source source = sources.of(file);
    int position = (int) Math.max(0, diagnostic.getPosition());
    String text = diagnostic.getMessage(Locale.ROOT);
    if (source != null) add(source, position, text);
    else if (file != null && file.getKind() == JavaFileObject.Kind.SOURCE && "file".equals(file.toUri().getScheme()))
      entries.add(new Entry(file.toUri().getPath(), position, text));
    else entries.add(new Entry("", 0, text));
  }

  void add(Source source, int position, String text) {
    entries.add(new Entry(source.path, source.byteAt(Math.min(position, source.text.length())), text));
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  void write(Message.Out answer) {
    answer.number(entries.size());
    for (Entry entry : entries) answer.text(entry.path()).number(entry.offset()).text(entry.text());
  }
}
