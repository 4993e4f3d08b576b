package zoo;

import static java.lang.Math.max;

import java.io.IOException;
import java.io.StringReader;
import java.util.*;
import java.util.function.*;

/** Every construct of Java 17, in a program that prints what each gives. Größe: 𝒳. */
@SuppressWarnings({"unused", "fallthrough"})
public class Zoo {
  static final int LIMIT = 2 + 3;
  static final String NAME = "z" + "oo";
  static int made = count(1), other[] = {1, 2};
  static final IntUnaryOperator TWICE = x -> x * 2;
  private final int size;
  private volatile long ticks;

  static {
    for (int i = 0; i < 2; i++) made += i;
  }

  {
    ticks = 7;
  }

  sealed interface Shape permits Circle, Square {
    double area();

    default String describe() { return getClass().getSimpleName() + " " + (int) area(); }
  }

  record Circle(double radius) implements Shape {
    Circle {
      if (radius < 0) throw new IllegalArgumentException("negative");
    }

    public double area() { return 3 * radius * radius; }
  }

  record Square(int side, String... tags) implements Shape {
    Square() { this(2); }

    @Override
    public double area() { return side * side; }
  }

  enum Color {
    RED(1), GREEN(2) {
      @Override int weight() { return super.weight() * 10; }
    }, BLUE(count(3));

    private final int weight;

    Color(int weight) { this.weight = weight; }

    int weight() { return weight; }
  }

  enum Bare { ONE, TWO, }

  @interface Note { int[] value() default {1}; }

  static class Box<T extends Comparable<T>> implements Iterable<T> {
    private final List<T> items = new ArrayList<>();

    @SafeVarargs
    Box(T... first) { for (T each : first) items.add(each); }

    <R> List<R> map(Function<? super T, ? extends R> change) {
      List<R> all = new ArrayList<>();
      items.forEach(item -> all.add(change.apply(item)));
      return all;
    }

    public Iterator<T> iterator() {
      return new Iterator<>() {
        int at;
        public boolean hasNext() { return at < items.size(); }
        public T next() { return items.get(at++); }
      };
    }
  }

  class Inner {
    int outer() { return size + Zoo.this.size + sized(); }
  }

  static class Larger extends Zoo {
    Larger(int size) {
      super(count(size) + 1); // first
      made++;
    }
  }

  Zoo() { this(4); }

  Zoo(int size) { this.size = size; }

  int sized() { return size; }

  static int count(int n) { return n; }

  static int labels(int[][] rows) {
    int sum = 0;
    outer:
    for (int i = 0, n = rows.length; i < n; i++, count(i))
      inner: for (int j = 0; ; j++) {
        if (j == rows[i].length) continue outer;
        else if (rows[i][j] < 0) break outer;
        sum += rows[i][j];
      }
    block: {
      if (sum > 100) break block;
      sum++;
    }
    int k;
    for (k = 0, sum--; k < 2; k++);
    do sum += k--; while (k > 0);
    return sum;
  }

  static int forever(int n) {
    while (true) {
      if (n++ > 3) return n;
    }
  }

  static int both(boolean flag) {
    if (flag) return 1;
    else throw new IllegalStateException("no");
  }

  static String switches(Color color, String word, int n) {
    int value = switch (color) {
      case RED -> count(1);
      case GREEN -> { int twice = n * 2; yield twice + 1; }
      default -> throw new IllegalStateException();
    };
    final int old = switch (n) {
      case 1:
      case 2: value++;
      default: yield value;
    };
    switch (word) {
      case NAME -> value += 100;
      case "a", "b" -> { value--; }
      default -> count(0);
    }
    switch (n) {
      case LIMIT: int local = 1; value += local;
      case 6: break;
      case 7: return "seven";
      case 8:
    }
    return old + " " + value;
  }

  static int exhaustive(int n) {
    switch (n) {
      case 0: return 1;
      default: return 2;
    }
  }

  static String patterns(Object thing) {
    if (!(thing instanceof String text) || text.isEmpty()) return thing instanceof Integer i && i > 2 ? "big" : "other";
    return text.toUpperCase();
  }

  static synchronized int resources() throws IOException {
    int result;
    StringReader named = new StringReader("b");
    try (StringReader reader = new StringReader("a"); named) {
      result = reader.read() + named.read();
      synchronized (Zoo.class) { result++; }
      both(false);
    } catch (IllegalStateException | IllegalArgumentException failure) {
      result = failure.getMessage().length();
    } finally {
      made++;
    }
    assert result > 0 : "positive";
    try {
      return result;
    } finally {
      made++;
    }
  }

  public static void main(String[] args) throws Exception {
    var größe = "ü𝒳"; int \u0061b = größe.length(), ab2 = ab + 1; // é
    String block = """
        two "lines" // no comment
          { /* nor this */ \""" \
        joined""";
    System.out.println(ab2 + block + '"' + '\'' + LIMIT + NAME);
    for (Shape shape : List.of(new Circle(2), new Square(), new Square(3, "a", "b"))) System.out.println(shape.describe());
    for (var color : Color.values()) System.out.println(color + " " + color.weight() + Bare.TWO);
    Box<String> box = new Box<>("x", "yy");
    System.out.println(box.map(String::length) + " " + box.map((final String s) -> { return s + s; }));
    for (String each : box) System.out.println(each);
    Zoo zoo = new Larger(1);
    System.out.println(zoo.new Inner().outer() + " " + new Zoo().ticks + " " + TWICE.applyAsInt(other[1]));
    System.out.println(labels(new int[][] {{1, 2}, {3, -1, 5}}) + " " + forever(0) + " " + both(true) + exhaustive(0));
    System.out.println(switches(Color.RED, "zoo", 5) + switches(Color.GREEN, "a", 2) + switches(Color.RED, "", 7));
    System.out.println(patterns("s") + patterns(3) + patterns(null) + resources());
    class Local { int get() { return ab2; } }
    Supplier<Local> make = Local::new;
    Runnable nothing = () -> count(1);
    nothing.run();
    ((Runnable) () -> System.out.println(make.get().get())).run();
    byte small = 1 + 2;
    small += 1.5;
    char letter = (char) ('a' + small);
    Integer boxed = 5;
    boxed++;
    long wide = -1L >>> 60 | 0b1_0;
    List<Integer> numbers = new ArrayList<>(List.of(7, 8, 9));
    numbers.remove(boxed - 6);
    List<Object> objects = Collections.emptyList();
    System.out.println(letter);
    System.out.println(max(wide, boxed) + " " + numbers + objects + (args.length > 0 ? null : 1.5f) + made);
    System.out.println(wildcards(String.class, List.of("a", 1)));
  }

  static Map<Class<?>, Long> wildcards(Class<?> type, List<?> things) {
    if (things.stream().noneMatch(type::isInstance)) return new HashMap<>();
    return Collections.singletonMap(type, 1L);
  }
}
