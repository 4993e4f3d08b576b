package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Writes the generated class. Its entry takes the lock if the method is synchronized, tests all that the routines
 * assume, and calls the first of them or else the method itself.
 */
final class ClassMaker {
  private record Constant(String field, Type type) {}

  private final Linker linker;
  private final Body root;
  private final Bindings bindings;
  private final String name;
  private final List<Type> parameters;
  private final Type result;
  private final ClassWriter writer;
  /** Static final fields, which every JVM's compilers fold. */
  private final Map<Object, Constant> constants = new LinkedHashMap<>();

  ClassMaker(Linker linker, Body root, Bindings bindings) {
    this.linker = linker;
    this.root = root;
    this.bindings = bindings;
    name = nameFor(root);
    parameters = root.parameters();
    result = Type.getReturnType(root.method.desc);
    writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
      @Override
      protected ClassLoader getClassLoader() {
        return linker.host.getClassLoader();
      }
    };
  }

  static String nameFor(Body root) {
    return Type.getInternalName(root.owner) + "$" + root.method.name + "$specialized";
  }

  /** Of the first routine. */
  static String descriptorFor(Body root) {
    return Type.getMethodDescriptor(Type.getReturnType(root.method.desc), root.parameters().toArray(new Type[0]));
  }

  /** @param knobs The method's first arguments, which the face leaves out. */
  Specializer.Generated make(List<Routine> routines, Class<?> face, List<Value> knobs, long site) {
    writer.visit(V17, ACC_PUBLIC | ACC_FINAL | ACC_SUPER, name, null, "java/lang/Object",
        new String[] {Type.getInternalName(face)});
    for (Routine routine : routines) new Emitter(this, newStatic(routine.name(), routine.descriptor()), routine).emit();
    addGuard();
    addChoice(routines.get(0).name(), site);
    addEntry(face.getDeclaredMethods()[0], knobs);
    addInitializers();
    return new Specializer.Generated(linker.lookup, writer.toByteArray(), new ArrayList<>(constants.keySet()));
  }

  private MethodVisitor newStatic(String method, String descriptor) {
    return writer.visitMethod(ACC_STATIC, method, descriptor, null, null);
  }

  void loadConstant(MethodVisitor out, Object value, Class<?> type) {
    Constant constant = constants.computeIfAbsent(value,
        key -> new Constant("constant" + constants.size(), Type.getType(type)));
    out.visitFieldInsn(GETSTATIC, name, constant.field, constant.type.getDescriptor());
  }

  private void loadParameter(MethodVisitor out, int index) {
    out.visitVarInsn(parameters.get(index).getOpcode(ILOAD), parameters.subList(0, index).stream()
        .mapToInt(Type::getSize).sum());
  }

  private void loadParameters(MethodVisitor out) {
    for (int index = 0; index < parameters.size(); index++) loadParameter(out, index);
  }

  private void load(MethodVisitor out, Path path) {
    if (path.parent() != null) load(out, path.parent());
    if (path.step() instanceof Path.Parameter parameter) {
      loadParameter(out, parameter.index());
    } else if (path.step() instanceof Linker.Field field) {
      String owner = linker.ownerOf(field);
      if (path.parent() != null) out.visitTypeInsn(CHECKCAST, owner);
      out.visitFieldInsn(path.parent() == null ? GETSTATIC : GETFIELD, owner, field.name(), field.type().getDescriptor());
    } else if (path.step() instanceof Integer index) {
      out.visitTypeInsn(CHECKCAST, "[Ljava/lang/Object;");
      Emitter.push(out, Value.of(index));
      out.visitInsn(AALOAD);
    } else {
      out.visitMethodInsn(INVOKESTATIC, "java/lang/reflect/Array", "getLength", "(Ljava/lang/Object;)I", false);
    }
  }

  private static void require(MethodVisitor out, Label failed, String test, Type first, Type second) {
    out.visitMethodInsn(INVOKESTATIC, Type.getInternalName(Guards.class), test,
        Type.getMethodDescriptor(Type.BOOLEAN_TYPE, first, second), false);
    out.visitJumpInsn(IFEQ, failed);
  }

  private String guardDescriptor() {
    return Type.getMethodDescriptor(Type.BOOLEAN_TYPE, parameters.toArray(new Type[0]));
  }

  /** A path that ends early, at a null or past an array's end, fails it too. */
  private void addGuard() {
    MethodVisitor out = newStatic("holds", guardDescriptor());
    Label start = new Label(), thrown = new Label(), failed = new Label();
    out.visitTryCatchBlock(start, thrown, thrown, "java/lang/RuntimeException");
    out.visitLabel(start);
    for (Path path : bindings.used) {
      load(out, path);
      Value scalar = bindings.scalars.get(path);
      if (scalar != null) Emitter.push(out, scalar);
      else loadConstant(out, bindings.arrays.get(path).words(), long[].class);
      if (scalar != null) require(out, failed, "isSame", scalar.type, scalar.type);
      else require(out, failed, "startsWith", Value.OBJECT, Type.getType(long[].class));
    }
    for (Bindings.Apart apart : bindings.apart) {
      if (!bindings.used.contains(apart.bound())) continue;
      load(out, apart.written());
      load(out, apart.bound());
      require(out, failed, apart.isByRows() ? "hasRowsApart" : "isApart", Value.OBJECT, Value.OBJECT);
    }
    if (!bindings.inherited.isEmpty()) {
      loadParameter(out, 0);
      loadConstant(out, new Guards.Heirs(linker.host, bindings.inherited), Guards.Heirs.class);
      require(out, failed, "inherits", Value.OBJECT, Type.getType(Guards.Heirs.class));
    }
    out.visitInsn(ICONST_1);
    out.visitInsn(IRETURN);
    out.visitLabel(thrown);
    out.visitInsn(POP);
    out.visitLabel(failed);
    out.visitInsn(ICONST_0);
    out.visitInsn(IRETURN);
    out.visitMaxs(0, 0);
  }

  private void addChoice(String specialized, long site) {
    MethodVisitor out = newStatic("choose", descriptorFor(root));
    Label failed = new Label();
    loadParameters(out);
    out.visitMethodInsn(INVOKESTATIC, name, "holds", guardDescriptor(), false);
    out.visitJumpInsn(IFEQ, failed);
    loadParameters(out);
    out.visitMethodInsn(INVOKESTATIC, name, specialized, descriptorFor(root), false);
    out.visitInsn(result.getOpcode(IRETURN));
    out.visitLabel(failed);
    out.visitLdcInsn(site);
    out.visitMethodInsn(INVOKESTATIC, "weft/Kernel", "guardFailed", "(J)V", false);
    loadParameters(out);
    boolean isInterface = root.owner.isInterface();
    int opcode = root.has(ACC_STATIC) ? INVOKESTATIC : isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL;
    out.visitMethodInsn(opcode, Type.getInternalName(root.owner), root.method.name, root.method.desc, isInterface);
    out.visitInsn(result.getOpcode(IRETURN));
    out.visitMaxs(0, 0);
  }

  private void addEntry(Method entry, List<Value> knobs) {
    MethodVisitor out = writer.visitMethod(ACC_PUBLIC, entry.getName(), Type.getMethodDescriptor(entry), null, null);
    int firstKnob = root.has(ACC_STATIC) ? 0 : 1, local = 1;
    Label start = new Label(), end = new Label(), thrown = new Label();
    boolean locks = root.has(ACC_SYNCHRONIZED);
    int lock = Type.getArgumentsAndReturnSizes(Type.getMethodDescriptor(entry)) >> 2;
    if (firstKnob == 1) {
      out.visitVarInsn(ALOAD, 1);
      out.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Object", "getClass", "()Ljava/lang/Class;", false);
      out.visitInsn(POP);
    }
    if (locks) {
      out.visitTryCatchBlock(start, end, thrown, null);
      if (firstKnob == 1) out.visitVarInsn(ALOAD, 1);
      else out.visitLdcInsn(Type.getType(root.owner));
      out.visitInsn(DUP);
      out.visitVarInsn(ASTORE, lock);
      out.visitInsn(MONITORENTER);
      out.visitLabel(start);
    }
    for (int index = 0; index < parameters.size(); index++) {
      Type type = parameters.get(index);
      if (index >= firstKnob && index < firstKnob + knobs.size()) {
        Emitter.push(out, knobs.get(index - firstKnob));
        continue;
      }
      out.visitVarInsn(type.getOpcode(ILOAD), local);
      if (type.getSort() >= Type.ARRAY) out.visitTypeInsn(CHECKCAST, type.getInternalName());
      local += type.getSize();
    }
    out.visitMethodInsn(INVOKESTATIC, name, "choose", descriptorFor(root), false);
    if (locks) unlock(out, end, lock);
    out.visitInsn(result.getOpcode(IRETURN));
    if (locks) {
      unlock(out, thrown, lock);
      out.visitInsn(ATHROW);
    }
    out.visitMaxs(0, 0);
  }

  private static void unlock(MethodVisitor out, Label label, int lock) {
    out.visitLabel(label);
    out.visitVarInsn(ALOAD, lock);
    out.visitInsn(MONITOREXIT);
  }

  private void addInitializers() {
    MethodVisitor out = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    out.visitVarInsn(ALOAD, 0);
    out.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    out.visitInsn(RETURN);
    out.visitMaxs(0, 0);

    out = newStatic("<clinit>", "()V");
    String handles = "java/lang/invoke/MethodHandles", lookup = "L" + handles + "$Lookup;";
    out.visitMethodInsn(INVOKESTATIC, handles, "lookup", "()" + lookup, false);
    out.visitLdcInsn("_");
    out.visitLdcInsn(Type.getType(List.class));
    out.visitMethodInsn(INVOKESTATIC, handles, "classData",
        "(" + lookup + "Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;", false);
    int index = 0;
    for (Constant constant : constants.values()) {
      writer.visitField(ACC_STATIC | ACC_FINAL, constant.field, constant.type.getDescriptor(), null, null);
      out.visitInsn(DUP);
      Emitter.push(out, Value.of(index++));
      out.visitMethodInsn(INVOKEINTERFACE, "java/util/List", "get", "(I)Ljava/lang/Object;", true);
      out.visitTypeInsn(CHECKCAST, constant.type.getInternalName());
      out.visitFieldInsn(PUTSTATIC, name, constant.field, constant.type.getDescriptor());
    }
    out.visitInsn(RETURN);
    out.visitMaxs(0, 0);
  }
}
