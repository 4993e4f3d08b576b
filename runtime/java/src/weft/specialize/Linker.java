package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Resolves names as the JVM would, with no class initialized, and knows what generated code may reach. That code
 * is in the host's nest and package, but is no subclass of it.
 */
final class Linker {
  record Field(Class<?> declaring, String name, Type type, int modifiers) {}

  /** @param handle Null where an instruction will do. */
  record Member(Class<?> declaring, int modifiers, MethodHandle handle) {}

  private static final Set<String> BOOTSTRAPS = Set.of("java/lang/invoke/StringConcatFactory",
      "java/lang/invoke/LambdaMetafactory", "java/lang/runtime/SwitchBootstraps");
  /** They would see the frames of generated code. */
  private static final Set<String> STACK_READERS = Set.of("getStackTrace", "dumpStack", "walk", "getCallerClass");

  final MethodHandles.Lookup lookup;
  final Class<?> host;
  /** Classes that the site has used before generated code runs. */
  final Set<Class<?>> initialized = new HashSet<>();
  private final Map<Class<?>, Optional<ClassNode>> classFiles = new HashMap<>();
  private final Map<AbstractInsnNode, Member> members = new HashMap<>();
  private final Map<Field, Class<?>> owners = new HashMap<>();
  private final Map<MethodNode, Optional<Body>> inlinable = new HashMap<>();

  Linker(MethodHandles.Lookup lookup) {
    this.lookup = lookup;
    host = lookup.lookupClass();
  }

  Class<?> classOf(String internalName) {
    try {
      return Class.forName(internalName.replace('/', '.'), false, host.getClassLoader());
    } catch (ClassNotFoundException missing) {
      throw new TypeNotPresentException(internalName, missing);
    }
  }

  /** Null if its loader doesn't have it. */
  ClassNode classFileOf(Class<?> type) {
    return classFiles.computeIfAbsent(type, Linker::read).orElse(null);
  }

  private static Optional<ClassNode> read(Class<?> type) {
    try (InputStream stream = type.getResourceAsStream("/" + Type.getInternalName(type) + ".class")) {
      if (stream == null) return Optional.empty();
      byte[] bytes = stream.readAllBytes();
      // ASM refuses releases later than itself, though their instructions are the same.
      bytes[7] = (byte) Math.min(bytes[7], V17);
      ClassNode node = new ClassNode();
      new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
      return Optional.of(node);
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  /** Whether a first use of the class, from a method of {@code user}, may run code of the program. */
  boolean mayInitialize(Class<?> type, Class<?> user) {
    if (type == null || type.getClassLoader() == null || initialized.contains(type) || type == host || type == user)
      return false;
    if (!type.isInterface() && (type.isAssignableFrom(host) || type.isAssignableFrom(user))) return false;
    ClassNode file = classFileOf(type);
    if (file == null || file.methods.stream().anyMatch(method -> method.name.equals("<clinit>"))) return true;
    for (Class<?> face : type.getInterfaces()) if (mayInitialize(face, user)) return true;
    return mayInitialize(type.getSuperclass(), user);
  }

  /** For an instruction of a body that has no obstacle. */
  Member memberOf(AbstractInsnNode instruction) {
    return members.get(instruction);
  }

  Field fieldOf(FieldInsnNode access) {
    Member member = memberOf(access);
    Field field = new Field(member.declaring, access.name, Type.getType(access.desc), member.modifiers);
    owners.merge(field, classOf(access.owner), (one, other) -> one.isAssignableFrom(other) ? one : other);
    return field;
  }

  /** A class that the field was reached through. The one that declares it may be out of reach. */
  String ownerOf(Field field) {
    return Type.getInternalName(owners.get(field));
  }

  private MethodType typeOf(String descriptor) {
    return MethodType.fromMethodDescriptorString(descriptor, host.getClassLoader());
  }

  private MethodHandle find(int opcode, Class<?> owner, String name, String descriptor) throws ReflectiveOperationException {
    MethodType type = typeOf(opcode <= PUTFIELD ? "()" + descriptor : descriptor);
    return switch (opcode) {
      case GETSTATIC -> lookup.findStaticGetter(owner, name, type.returnType());
      case PUTSTATIC -> lookup.findStaticSetter(owner, name, type.returnType());
      case GETFIELD -> lookup.findGetter(owner, name, type.returnType());
      case PUTFIELD -> lookup.findSetter(owner, name, type.returnType());
      case INVOKESTATIC -> lookup.findStatic(owner, name, type);
      case INVOKESPECIAL -> name.equals("<init>") ? lookup.findConstructor(owner, type)
          : lookup.findSpecial(owner, name, type, host);
      default -> lookup.findVirtual(owner, name, type);
    };
  }

  private Member resolve(Class<?> user, int opcode, String owner, String name, String descriptor)
      throws ReflectiveOperationException {
    Class<?> named = lookup.accessClass(classOf(owner));
    // Methods of arrays, and those that take any signature.
    if (named.isArray() || owner.equals("java/lang/invoke/VarHandle") || owner.equals("java/lang/invoke/MethodHandle")) {
      checkTypes(Type.getType(descriptor));
      return new Member(Object.class, Modifier.PUBLIC, null);
    }
    MethodHandle handle = find(opcode, named, name, descriptor);
    MethodHandleInfo info = lookup.revealDirect(handle);
    Class<?> declaring = info.getDeclaringClass();
    boolean isNeighbour = declaring.getClassLoader() == host.getClassLoader()
        && declaring.getPackageName().equals(host.getPackageName());
    boolean needsHandle = (opcode == INVOKESPECIAL && !name.equals("<init>"))
        || (Modifier.isProtected(info.getModifiers()) && !isNeighbour);
    if (needsHandle && user != host) throw new IllegalAccessException("'" + name + "' is for " + user.getName() + " alone");
    if (needsHandle) lookup.accessClass(handle.type().returnType().isPrimitive() ? Object.class : handle.type().returnType());
    return new Member(declaring, info.getModifiers(), needsHandle ? handle.asFixedArity().asType(handle.type().erase())
        : null);
  }

  /** The method that a call on the host itself, and no subclass, runs. */
  Member onHost(MethodInsnNode call) {
    try {
      return resolve(host, INVOKEVIRTUAL, Type.getInternalName(host), call.name, call.desc);
    } catch (ReflectiveOperationException | IllegalArgumentException unreachable) {
      return null;
    }
  }

  private void checkTypes(Type type) throws IllegalAccessException {
    if (type.getSort() == Type.METHOD) {
      for (Type argument : type.getArgumentTypes()) checkTypes(argument);
      checkTypes(type.getReturnType());
    } else if (type.getSort() == Type.ARRAY) {
      checkTypes(type.getElementType());
    } else if (type.getSort() == Type.OBJECT) {
      lookup.accessClass(classOf(type.getInternalName()));
    }
  }

  private void checkConstant(Object constant) throws ReflectiveOperationException {
    if (constant instanceof Type type) {
      checkTypes(type);
    } else if (constant instanceof Handle handle) {
      int opcode = List.of(INVOKEVIRTUAL, INVOKESTATIC, INVOKESPECIAL, INVOKESPECIAL, INVOKEINTERFACE)
          .get(handle.getTag() - H_INVOKEVIRTUAL);
      checkTypes(Type.getType(handle.getDesc()));
      if (resolve(host, opcode, handle.getOwner(), handle.getName(), handle.getDesc()).handle != null)
        throw new IllegalAccessException("only its own class can refer to '" + handle.getName() + "'");
    } else if (!(constant instanceof Number || constant instanceof String)) {
      throw new IllegalAccessException("it has a dynamic constant");
    }
  }

  private void check(Class<?> user, AbstractInsnNode instruction) throws ReflectiveOperationException {
    if (instruction instanceof FieldInsnNode field) {
      members.put(field, resolve(user, field.getOpcode(), field.owner, field.name, field.desc));
    } else if (instruction instanceof MethodInsnNode call) {
      if (STACK_READERS.contains(call.name)) throw new IllegalAccessException("it reads its own stack");
      members.put(call, resolve(user, call.getOpcode(), call.owner, call.name, call.desc));
    } else if (instruction instanceof TypeInsnNode typed) {
      checkTypes(Type.getObjectType(typed.desc));
    } else if (instruction instanceof MultiANewArrayInsnNode array) {
      checkTypes(Type.getType(array.desc));
    } else if (instruction instanceof LdcInsnNode constant) {
      checkConstant(constant.cst);
    } else if (instruction instanceof InvokeDynamicInsnNode dynamic) {
      if (!BOOTSTRAPS.contains(dynamic.bsm.getOwner())) throw new IllegalAccessException("it has an unknown invokedynamic");
      // It could only be read back by the class that made it.
      if (dynamic.bsm.getName().equals("altMetafactory")
          && ((Integer) dynamic.bsmArgs[3] & LambdaMetafactory.FLAG_SERIALIZABLE) != 0)
        throw new IllegalAccessException("it makes a serializable lambda");
      checkTypes(Type.getType(dynamic.desc));
      for (Object argument : dynamic.bsmArgs) checkConstant(argument);
    }
  }

  /** Why generated code can't do what the body does, or null. */
  String obstacleIn(Body body) {
    try {
      for (int at = 0; at < body.code.length; at++) {
        int opcode = body.code[at].getOpcode();
        // HotSpot compiles only the shapes of locking that javac writes.
        if (opcode == MONITORENTER) return "it has a synchronized block";
        for (int target : body.targetsOf(at))
          if (opcode == JSR || body.entersLoop(at, target)) return "its loops aren't laid out as javac's are";
        check(body.owner, body.code[at]);
      }
      for (TryCatchBlockNode handler : body.method.tryCatchBlocks)
        if (handler.type != null) checkTypes(Type.getObjectType(handler.type));
      return null;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError problem) {
      return String.valueOf(problem.getMessage());
    }
  }

  /** The program's own method, if generated code may stand in for it; else null. */
  Body inlinable(Class<?> declaring, MethodInsnNode call) {
    boolean isOwn = declaring.getClassLoader() == host.getClassLoader() && declaring.getModule() == host.getModule();
    ClassNode file = isOwn && !declaring.getPackageName().equals("weft") ? classFileOf(declaring) : null;
    if (file == null) return null;
    for (MethodNode method : file.methods)
      if (method.name.equals(call.name) && method.desc.equals(call.desc))
        return inlinable.computeIfAbsent(method, found -> examine(new Body(declaring, file.sourceFile, found))).orElse(null);
    return null;
  }

  private Optional<Body> examine(Body body) {
    for (AbstractInsnNode instruction : body.code)
      if (instruction instanceof MethodInsnNode call && call.owner.equals("weft/Call")) return Optional.empty();
    boolean isPlain = !body.has(ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT) && obstacleIn(body) == null;
    return isPlain ? Optional.of(body) : Optional.empty();
  }
}
