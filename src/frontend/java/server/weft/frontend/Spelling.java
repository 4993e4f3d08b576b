package weft.frontend;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.UnionType;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Writes types so that they mean the same in any file: qualified, but for those of java.lang. */
final class Spelling {
  private static final String LANG = "java.lang.";

  private final Elements elements;
  private final Types types;
  private final TypeMirror object;
  /** The simple names of the program's classes, which would hide those of java.lang. */
  private final Set<String> taken = new HashSet<>();

  Spelling(Elements elements, Types types, Set<String> classes) {
    this.elements = elements;
    this.types = types;
    object = elements.getTypeElement("java.lang.Object").asType();
    for (String name : classes) taken.add(name.substring(name.lastIndexOf('.') + 1));
  }

  /** The type, or if a program can't write it, the nearest one above it. */
  TypeMirror writable(TypeMirror type) {
    return switch (type.getKind()) {
      case TYPEVAR -> isCaptured(type) ? writable(((TypeVariable) type).getUpperBound()) : type;
      case WILDCARD -> ((WildcardType) type).getExtendsBound() == null ? object : writable(((WildcardType) type).getExtendsBound());
      case INTERSECTION -> writable(firstNamed(((IntersectionType) type).getBounds()));
      case UNION -> writable(types.erasure(((DeclaredType) (UnionType) type).asElement().asType()));
      case DECLARED -> {
        TypeElement named = (TypeElement) ((DeclaredType) type).asElement();
        if (named.getNestingKind() != NestingKind.ANONYMOUS) yield type;
        yield named.getInterfaces().isEmpty() ? named.getSuperclass() : named.getInterfaces().get(0);
      }
      default -> type;
    };
  }

  private TypeMirror firstNamed(List<? extends TypeMirror> bounds) {
    return bounds.get(bounds.size() > 1 && types.isSameType(bounds.get(0), object) ? 1 : 0);
  }

  private static boolean isCaptured(TypeMirror type) {
    return type.getKind() == TypeKind.TYPEVAR && ((TypeVariable) type).asElement().getSimpleName().charAt(0) == '<';
  }

  String of(TypeMirror given) {
    TypeMirror type = writable(given);
    return switch (type.getKind()) {
      case ARRAY -> of(((ArrayType) type).getComponentType()) + "[]";
      case DECLARED -> ofClass((DeclaredType) type);
      case TYPEVAR -> ((TypeVariable) type).asElement().getSimpleName().toString();
      case NULL -> of(object);
      default -> type.getKind().name().toLowerCase(Locale.ROOT);
    };
  }

  private String ofClass(DeclaredType type) {
    TypeElement named = (TypeElement) type.asElement();
    String name = named.getQualifiedName().toString();
    if (named.getNestingKind() == NestingKind.MEMBER && type.getEnclosingType().getKind() == TypeKind.DECLARED) {
      name = of(type.getEnclosingType()) + "." + named.getSimpleName();
    } else if (name.equals(LANG + named.getSimpleName()) && !taken.contains(named.getSimpleName().toString())) {
      name = named.getSimpleName().toString();
    }
    StringJoiner arguments = new StringJoiner(", ", "<", ">").setEmptyValue("");
    for (TypeMirror argument : type.getTypeArguments()) arguments.add(ofArgument(argument));
    return name + arguments;
  }

  private String ofArgument(TypeMirror type) {
    if (type instanceof WildcardType wildcard && type.getKind() == TypeKind.WILDCARD) {
      if (wildcard.getExtendsBound() != null) return bounded("? extends ", wildcard.getExtendsBound());
      return wildcard.getSuperBound() == null ? "?" : bounded("? super ", wildcard.getSuperBound());
    }
    if (isCaptured(type)) {
      TypeVariable capture = (TypeVariable) type;
      if (capture.getLowerBound().getKind() != TypeKind.NULL) return bounded("? super ", capture.getLowerBound());
      // Its bound may hold the capture itself.
      TypeMirror bound = writable(capture.getUpperBound());
      boolean isGeneric = bound instanceof DeclaredType declared && !declared.getTypeArguments().isEmpty();
      return isGeneric && mentionsCapture(bound) ? "?" : bounded("? extends ", bound);
    }
    return writable(type) == type ? of(type) : "? extends " + of(types.erasure(writable(type)));
  }

  private static boolean mentionsCapture(TypeMirror type) {
    if (type instanceof WildcardType wildcard) {
      TypeMirror bound = wildcard.getExtendsBound() != null ? wildcard.getExtendsBound() : wildcard.getSuperBound();
      return bound != null && mentionsCapture(bound);
    }
    if (type instanceof ArrayType array) return mentionsCapture(array.getComponentType());
    if (type instanceof DeclaredType declared) {
      for (TypeMirror argument : declared.getTypeArguments()) {
        if (mentionsCapture(argument)) return true;
      }
    }
    return isCaptured(type) || type.getKind() == TypeKind.INTERSECTION;
  }

  private String bounded(String wildcard, TypeMirror bound) {
    if (isCaptured(bound) || bound.getKind() == TypeKind.INTERSECTION) return "?";
    return wildcard.equals("? extends ") && types.isSameType(bound, object) ? "?" : wildcard + of(bound);
  }

  /** As they are declared: `<T extends Number, U>`; empty if there are none. */
  String ofParameters(List<? extends TypeParameterElement> parameters) {
    StringJoiner all = new StringJoiner(", ", "<", ">").setEmptyValue("");
    for (TypeParameterElement parameter : parameters) {
      StringJoiner bounds = new StringJoiner(" & ", " extends ", "").setEmptyValue("");
      for (TypeMirror bound : parameter.getBounds()) {
        if (!types.isSameType(bound, object) || parameter.getBounds().size() > 1) bounds.add(of(bound));
      }
      all.add(parameter.getSimpleName() + bounds.toString());
    }
    return all.toString();
  }

  /** As a class file has it: `[Ljava/lang/String;`. */
  String descriptorOf(TypeMirror given) {
    TypeMirror type = types.erasure(given);
    return switch (type.getKind()) {
      case ARRAY -> "[" + descriptorOf(((ArrayType) type).getComponentType());
      case DECLARED -> "L" + internalNameOf((TypeElement) ((DeclaredType) type).asElement()) + ";";
      case BOOLEAN -> "Z";
      case LONG -> "J";
      default -> type.getKind().name().substring(0, 1);
    };
  }

  String internalNameOf(TypeElement type) {
    return elements.getBinaryName(type).toString().replace('.', '/');
  }
}
