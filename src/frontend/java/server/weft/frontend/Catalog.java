package weft.frontend;

import com.sun.source.util.JavacTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** The types and symbols of src/tree/Symbol.h that one parse meets, numbered from 1, and its words. */
final class Catalog {
  final Elements elements;
  final Types types;
  final Set<String> identifiers = new HashSet<>();
  private final Spelling spelling;
  private final Set<String> ownClasses;
  private final Map<String, Integer> words = new LinkedHashMap<>();
  private final List<TypeEntry> typeEntries = new ArrayList<>();
  private final List<SymbolEntry> symbolEntries = new ArrayList<>();
  private final Map<TypeMirror, Integer> typesByMirror = new IdentityHashMap<>();
  private final Map<String, Integer> typesByKey = new HashMap<>();
  private final Map<Element, Integer> symbols = new HashMap<>();
  private final Map<Element, List<? extends Element>> members = new HashMap<>();

  private record TypeEntry(String kind, String traits, String spelling, int size, int element, int unqualified, int symbol,
      List<Integer> parameters, List<Integer> thrown) {}

  private static final class SymbolEntry {
    String kind;
    final StringJoiner traits = new StringJoiner(" ");
    String name = "";
    String qualifiedName = "";
    String id = "";
    String modifiers = "";
    String keyword = "";
    String typeParameters = "";
    int type;
    int owner;
    List<Integer> supertypes = List.of();
    String file = "";
    int line;
    int column;

    void trait(String trait, boolean holds) {
      if (holds) traits.add(trait);
    }
  }

  Catalog(JavacTask task, Set<String> ownClasses) {
    elements = task.getElements();
    types = task.getTypes();
    this.ownClasses = ownClasses;
    spelling = new Spelling(elements, types, ownClasses);
  }

  int word(String text) {
    Integer known = words.putIfAbsent(text, words.size());
    return known == null ? words.size() - 1 : known;
  }

  private int number(TypeEntry entry) {
    String key = entry.kind() + entry.traits() + entry.spelling() + entry.symbol() + " " + entry.element() + entry.thrown();
    Integer known = typesByKey.putIfAbsent(key, typeEntries.size() + 1);
    if (known != null) return known;
    typeEntries.add(entry);
    return typeEntries.size();
  }

  int type(TypeMirror mirror) {
    if (mirror == null) return 0;
    Integer known = typesByMirror.get(mirror);
    if (known == null) typesByMirror.put(mirror, known = describe(spelling.writable(mirror)));
    return known;
  }

  private int describe(TypeMirror type) {
    return switch (type.getKind()) {
      case VOID -> plain("Void", "", type, 0, 0);
      case BOOLEAN -> plain("Boolean", "Trivial", type, 1, 0);
      case CHAR -> plain("Integer", "Trivial", type, Character.BYTES, 0);
      case BYTE -> plain("Integer", "Trivial Signed", type, Byte.BYTES, 0);
      case SHORT -> plain("Integer", "Trivial Signed", type, Short.BYTES, 0);
      case INT -> plain("Integer", "Trivial Signed", type, Integer.BYTES, 0);
      case LONG -> plain("Integer", "Trivial Signed", type, Long.BYTES, 0);
      case FLOAT -> plain("Floating", "Trivial Signed", type, Float.BYTES, 0);
      case DOUBLE -> plain("Floating", "Trivial Signed", type, Double.BYTES, 0);
      case ARRAY -> plain("Pointer", "Trivial ArrayReference", type, Long.BYTES, type(((ArrayType) type).getComponentType()));
      case NULL -> type(elements.getTypeElement("java.lang.Object").asType());
      case DECLARED, TYPEVAR -> reference(type);
      case EXECUTABLE -> function((ExecutableType) type, false);
      default -> plain("Other", "", type, 0, 0);
    };
  }

  private int plain(String kind, String traits, TypeMirror type, int size, int element) {
    return number(new TypeEntry(kind, traits, spelling.of(type), size, element, 0, 0, List.of(), List.of()));
  }

  private int reference(TypeMirror type) {
    int symbol = symbol(types.asElement(types.erasure(type)));
    List<Integer> arguments = new ArrayList<>();
    for (TypeMirror argument : type instanceof DeclaredType named ? named.getTypeArguments() : List.<TypeMirror>of()) {
      // The bound of a captured wildcard may lead back here.
      arguments.add(type(spelling.writable(argument) == argument ? argument : types.erasure(spelling.writable(argument))));
    }
    String name = spelling.of(type);
    int object = number(new TypeEntry("Record", "", name, 0, 0, 0, symbol, arguments, List.of()));
    return number(new TypeEntry("Pointer", "Trivial", name, Long.BYTES, object, 0, symbol, arguments, List.of()));
  }

  private List<Integer> typeList(List<? extends TypeMirror> mirrors) {
    List<Integer> numbers = new ArrayList<>();
    for (TypeMirror mirror : mirrors) {
      if (mirror.getKind() != TypeKind.NONE) numbers.add(type(mirror));
    }
    return numbers;
  }

  int function(ExecutableType type, boolean isVariadic) {
    StringJoiner name = new StringJoiner(", ", spelling.of(type.getReturnType()) + " (", ")");
    for (TypeMirror parameter : type.getParameterTypes()) name.add(spelling.of(parameter));
    return number(new TypeEntry("Function", isVariadic ? "Variadic" : "", name.toString(), 0, type(type.getReturnType()), 0, 0,
        typeList(type.getParameterTypes()), typeList(type.getThrownTypes())));
  }

  /** The type of a variable, or of a use of it, with what its modifiers say. */
  int qualified(TypeMirror mirror, Element variable) {
    int plain = type(mirror);
    boolean isFinal = has(variable, Modifier.FINAL);
    if (!isFinal && !has(variable, Modifier.VOLATILE)) return plain;
    TypeEntry base = typeEntries.get(plain - 1);
    return number(new TypeEntry(base.kind(), base.traits() + (isFinal ? " Const" : " Volatile"), base.spelling(), base.size(),
        base.element(), plain, base.symbol(), base.parameters(), base.thrown()));
  }

  int declaredType(Element element) {
    if (element instanceof ExecutableElement method) return function((ExecutableType) method.asType(), method.isVarArgs());
    return element instanceof VariableElement ? qualified(element.asType(), element) : type(element.asType());
  }

  static boolean has(Element element, Modifier modifier) {
    return element.getModifiers().contains(modifier);
  }

  static String nameOf(Element element) {
    return (element.getKind() == ElementKind.CONSTRUCTOR ? element.getEnclosingElement() : element).getSimpleName().toString();
  }

  /** For what javac has no element for: a label, a lambda, an array's length. */
  int newSymbol(String kind, String traits, String name, int type) {
    SymbolEntry entry = new SymbolEntry();
    entry.kind = kind;
    entry.traits.add(traits);
    entry.name = entry.qualifiedName = name;
    entry.type = type;
    symbolEntries.add(entry);
    return symbolEntries.size();
  }

  void place(int symbol, String file, int line, int column) {
    SymbolEntry entry = symbolEntries.get(symbol - 1);
    entry.file = file;
    entry.line = line;
    entry.column = column;
  }

  void noteOverriding(ExecutableElement method) {
    TypeElement owner = (TypeElement) method.getEnclosingElement();
    boolean isAccessor = owner.getKind() == ElementKind.RECORD && elements.recordComponentFor(method) != null;
    if (isAccessor || overridesIn(method, owner)) symbolEntries.get(symbol(method) - 1).keyword = "override";
  }

  private boolean overridesIn(ExecutableElement method, TypeElement type) {
    for (TypeMirror supertype : types.directSupertypes(type.asType())) {
      TypeElement above = (TypeElement) types.asElement(supertype);
      for (Element member : members.computeIfAbsent(above, Element::getEnclosedElements)) {
        if (member.getSimpleName().equals(method.getSimpleName()) && member instanceof ExecutableElement other
            && elements.overrides(method, other, (TypeElement) method.getEnclosingElement())) return true;
      }
      if (overridesIn(method, above)) return true;
    }
    return false;
  }

  int symbol(Element element) {
    if (!(element instanceof TypeElement || element instanceof ExecutableElement || element instanceof VariableElement)) return 0;
    Integer known = symbols.get(element);
    if (known != null) return known;
    SymbolEntry entry = new SymbolEntry();
    symbolEntries.add(entry);
    int number = symbolEntries.size();
    symbols.put(element, number);

    Element owner = element.getEnclosingElement();
    boolean isMember = owner instanceof TypeElement && (element.getKind().isField() || !(element instanceof VariableElement));
    entry.name = nameOf(element);
    entry.qualifiedName = isMember ? ((TypeElement) owner).getQualifiedName() + "." + entry.name : entry.name;
    StringJoiner modifiers = new StringJoiner(" ");
    for (Modifier modifier : element.getModifiers()) modifiers.add(modifier.toString());
    entry.modifiers = modifiers.toString();
    describeOrigin(element, isMember, entry);
    if (element instanceof Parameterizable generic) entry.typeParameters = spelling.ofParameters(generic.getTypeParameters());
    if (element instanceof TypeElement type) describeClass(type, entry);
    else if (element instanceof ExecutableElement method) describeMethod(method, entry);
    else describeVariable(element, isMember, entry);
    // The owner of a variable in an initializer is a method that javac made up.
    boolean isMadeUp = owner instanceof ExecutableElement && owner.getKind() != ElementKind.CONSTRUCTOR
        && (owner.asType() == null || owner.getSimpleName().isEmpty() || owner.getKind() != ElementKind.METHOD);
    entry.owner = symbol(isMadeUp ? owner.getEnclosingElement() : owner);
    entry.type = declaredType(element);
    return number;
  }

  private void describeOrigin(Element element, boolean isMember, SymbolEntry entry) {
    Element outermost = element;
    while (outermost.getEnclosingElement() != null && outermost.getEnclosingElement().getKind() != ElementKind.PACKAGE) {
      outermost = outermost.getEnclosingElement();
    }
    String home = outermost instanceof TypeElement type ? type.getQualifiedName().toString() : "";
    boolean isLocal = !isMember && outermost != element;
    entry.trait("Local", isLocal);
    entry.trait("Member", isMember);
    entry.trait("External", !isLocal && !has(element, Modifier.PRIVATE));
    entry.trait("Public", !has(element, Modifier.PRIVATE) && !has(element, Modifier.PROTECTED));
    entry.trait("System", home.startsWith("java.") || home.startsWith("javax.") && !ownClasses.contains(home));
    boolean lacksBody = element instanceof ExecutableElement && (has(element, Modifier.ABSTRACT) || has(element, Modifier.NATIVE));
    entry.trait("Defined", ownClasses.contains(home) && !lacksBody);
  }

  private void describeClass(TypeElement type, SymbolEntry entry) {
    entry.kind = "Type";
    entry.qualifiedName = type.getQualifiedName().toString();
    entry.id = spelling.internalNameOf(type);
    entry.keyword = type.getKind() == ElementKind.ANNOTATION_TYPE ? "annotation" : type.getKind().name().toLowerCase(Locale.ROOT);
    List<TypeMirror> supertypes = new ArrayList<>(List.of(type.getSuperclass()));
    supertypes.addAll(type.getInterfaces());
    entry.supertypes = typeList(supertypes);
  }

  private void describeMethod(ExecutableElement method, SymbolEntry entry) {
    TypeElement owner = (TypeElement) method.getEnclosingElement();
    entry.kind = "Function";
    StringBuilder id = new StringBuilder(spelling.internalNameOf(owner)).append('.').append(method.getSimpleName()).append('(');
    for (TypeMirror parameter : ((ExecutableType) method.asType()).getParameterTypes()) id.append(spelling.descriptorOf(parameter));
    entry.id = id.append(')').append(spelling.descriptorOf(method.getReturnType())).toString();
    entry.trait("Virtual", method.getKind() == ElementKind.METHOD && !has(method, Modifier.STATIC)
        && !has(method, Modifier.PRIVATE) && !has(method, Modifier.FINAL) && !has(owner, Modifier.FINAL));
  }

  private void describeVariable(Element variable, boolean isMember, SymbolEntry entry) {
    boolean isStatic = isMember && has(variable, Modifier.STATIC);
    entry.kind = variable.getKind() == ElementKind.ENUM_CONSTANT ? "Enumerator"
        : variable.getKind() == ElementKind.PARAMETER ? "Parameter"
        : isMember && !isStatic ? "Field"
        : "Variable";
    entry.trait("Static", isStatic);
    entry.trait("Automatic", !isMember);
    if (isMember) entry.id = spelling.internalNameOf((TypeElement) variable.getEnclosingElement()) + "." + entry.name;
  }

  /** Comes after every tree, which add to it, and is sent before them. */
  void write(Message.Out out) {
    out.texts(identifiers).texts(words.keySet()).number(typeEntries.size()).number(symbolEntries.size());
    for (TypeEntry type : typeEntries) {
      out.text(type.kind()).text(type.traits()).text(type.spelling());
      out.number(type.size()).number(type.element()).number(type.unqualified()).number(type.symbol());
      writeNumbers(type.parameters(), out);
      writeNumbers(type.thrown(), out);
    }
    for (SymbolEntry symbol : symbolEntries) {
      out.text(symbol.kind).text(symbol.traits.toString()).text(symbol.name).text(symbol.qualifiedName).text(symbol.id);
      out.text(symbol.modifiers).text(symbol.keyword).text(symbol.typeParameters).number(symbol.type).number(symbol.owner);
      writeNumbers(symbol.supertypes, out);
      out.text(symbol.file).number(symbol.line).number(symbol.column);
    }
  }

  private static void writeNumbers(List<Integer> numbers, Message.Out out) {
    out.number(numbers.size());
    for (int number : numbers) out.number(number);
  }
}
