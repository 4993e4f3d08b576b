package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** The values that are constant when a call begins, and which of them the generated code has relied on. */
final class Bindings {
  record Contents(Type element, long[] words) {}

  /** An array that is written, or each of whose rows may be, and a bound one that it must not be. */
  record Apart(Path written, boolean isByRows, Path bound) {}

  private record Place(Path path, Type type) {}

  final Map<Path, Value> scalars = new HashMap<>();
  final Map<Path, Contents> arrays = new LinkedHashMap<>();

  /** What the entry has to test. */
  final Set<Path> used = new LinkedHashSet<>();
  final Set<Apart> apart = new LinkedHashSet<>();
  /** Names of methods that the receiver's class must not override. */
  final Set<String> inherited = new LinkedHashSet<>();

  /** Reads the marks of weft.Kernel, which start at {@code marks}. */
  Bindings(Linker linker, Body body, MethodInsnNode marks, long[][] inputs) {
    Map<Integer, Place> locals = new HashMap<>();
    int local = 0;
    for (Type type : body.parameters()) {
      locals.put(local, new Place(Path.ofParameter(locals.size()), type));
      local += type.getSize();
    }
    Iterator<long[]> words = Arrays.asList(inputs).iterator();
    Deque<Place> stack = new ArrayDeque<>();
    int number = 0;
    JumpInsnNode skip = (JumpInsnNode) marks.getNext();
    for (AbstractInsnNode step = skip.getNext(); step != skip.label; step = step.getNext()) {
      if (step instanceof VarInsnNode load && load.getOpcode() <= ALOAD) {
        stack.push(locals.get(load.var));
      } else if (step instanceof FieldInsnNode access) {
        stack.push(fieldOf(linker, access, access.getOpcode() == GETSTATIC ? null : stack.pop().path));
      } else if (step instanceof TypeInsnNode cast) {
        stack.push(new Place(stack.pop().path, Type.getObjectType(cast.desc)));
      } else if (step.getOpcode() == ARRAYLENGTH) {
        stack.push(new Place(stack.pop().path.then(Path.LENGTH), Type.INT_TYPE));
      } else if (step.getOpcode() == AALOAD) {
        Place array = stack.pop();
        stack.push(new Place(array.path.then(number), elementOf(array.type)));
      } else if (step instanceof MethodInsnNode call && call.owner.equals(marks.owner)) {
        // javac has already made a constant of a value that leaves no place.
        if (stack.isEmpty()) words.next();
        else bind(call.name, stack.pop(), words, number != 0);
      } else if (Arithmetic.constantOf(step) != null) {
        number = Arithmetic.constantOf(step).constant.intValue();
      } else if (step.getOpcode() >= 0) {
        throw new Specializer.Unfit("one of its values is no parameter, field, length or array");
      }
    }
  }

  private static Place fieldOf(Linker linker, FieldInsnNode access, Path base) {
    Linker.Field field = linker.fieldOf(access);
    if (Modifier.isVolatile(field.modifiers())) throw new Specializer.Unfit("'" + access.name + "' is volatile");
    // The site has read it, for the tuner.
    if (base == null) linker.initialized.add(field.declaring());
    return new Place(new Path(base, field), field.type());
  }

  private static Type elementOf(Type array) {
    return Type.getType(array.getDescriptor().substring(1));
  }

  private void bind(String how, Place place, Iterator<long[]> words, boolean isWhole) {
    switch (how) {
      case "bind" -> scalars.put(place.path, Value.ofBits(place.type, words.next()[0]));
      case "bindElements" -> arrays.put(place.path, new Contents(elementOf(place.type), words.next()));
      default -> {
        int width = (int) words.next()[0];
        long[] all = words.next();
        int height = all.length == 0 ? 0 : all.length / width;
        if (isWhole && height > 0) scalars.put(place.path.then(Path.LENGTH), Value.of(height));
        for (int row = 0; row < height; row++) {
          long[] own = Arrays.copyOfRange(all, row * width, (row + 1) * width);
          arrays.put(place.path.then(row), new Contents(elementOf(elementOf(place.type)), own));
          if (isWhole) scalars.put(place.path.then(row).then(Path.LENGTH), Value.of(width));
        }
      }
    }
  }

  /** Null unless it is bound. */
  Value scalarAt(Path path) {
    if (scalars.containsKey(path)) used.add(path);
    return scalars.get(path);
  }

  Value elementAt(Path array, int index) {
    Contents contents = arrays.get(array);
    if (contents == null || index < 0 || index >= contents.words.length) return null;
    used.add(array);
    return Value.ofBits(contents.element, contents.words[index]);
  }

  /** Whether the entry can make sure that this store changes no bound array. If so, it will. */
  boolean keepApart(Value array, int opcode) {
    List<Path> bound = arrays.keySet().stream().filter(path -> arrays.get(path).element.getOpcode(IASTORE) == opcode)
        .toList();
    if (bound.isEmpty()) return true;
    Path written = array.path != null ? array.path : array.rowOf;
    if (written == null || bound.stream()
        .anyMatch(path -> written.equals(array.path != null ? path : path.parent()))) return false;
    for (Path path : bound) apart.add(new Apart(written, array.path == null, path));
    return true;
  }

  void forgetUses() {
    used.clear();
    apart.clear();
    inherited.clear();
  }
}
