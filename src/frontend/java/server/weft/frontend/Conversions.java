package weft.frontend;

import java.util.List;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** The rules of the language for the types that javac's trees don't record. */
final class Conversions {
  private static final List<TypeKind> WIDEST_FIRST = List.of(TypeKind.BOOLEAN, TypeKind.DOUBLE, TypeKind.FLOAT, TypeKind.LONG);

  private final Types types;
  private final Elements elements;

  Conversions(Types types, Elements elements) {
    this.types = types;
    this.elements = elements;
  }

  TypeMirror primitive(TypeKind kind) {
    return types.getPrimitiveType(kind);
  }

  boolean fits(TypeMirror value, TypeMirror parameter) {
    return value == null || types.isAssignable(types.erasure(value), types.erasure(parameter));
  }

  /** The type in which an operator works on these two. */
  TypeMirror promoted(TypeMirror left, TypeMirror right) {
    for (TypeKind kind : WIDEST_FIRST) {
      if (holds(left, kind) || holds(right, kind)) return primitive(kind);
    }
    return primitive(TypeKind.INT);
  }

  private boolean holds(TypeMirror type, TypeKind kind) {
    if (type.getKind().isPrimitive()) return type.getKind() == kind;
    return types.isSubtype(type, types.boxedClass(types.getPrimitiveType(kind)).asType());
  }

  /** The type of the one abstract method of a functional interface. */
  ExecutableType functionOf(TypeMirror type) {
    for (TypeMirror part : type instanceof IntersectionType all ? all.getBounds() : List.of(type)) {
      TypeElement owner = (TypeElement) types.asElement(part);
      List<ExecutableElement> methods = ElementFilter.methodsIn(elements.getAllMembers(owner));
      for (ExecutableElement method : methods) {
        if (method.getModifiers().contains(Modifier.ABSTRACT) && !isImplemented(method, methods, owner)) {
          return (ExecutableType) types.asMemberOf((DeclaredType) part, method);
        }
      }
    }
    throw new IllegalStateException("no abstract method in " + type);
  }

  private boolean isImplemented(ExecutableElement method, List<ExecutableElement> methods, TypeElement owner) {
    for (ExecutableElement other : methods) {
      if (other.isDefault() && elements.overrides(other, method, owner)) return true;
    }
    for (ExecutableElement other : ElementFilter.methodsIn(elements.getTypeElement("java.lang.Object").getEnclosedElements())) {
      if (other.getModifiers().contains(Modifier.PUBLIC) && other.getSimpleName().equals(method.getSimpleName())
          && types.isSubsignature((ExecutableType) method.asType(), (ExecutableType) other.asType())) return true;
    }
    return false;
  }
}
