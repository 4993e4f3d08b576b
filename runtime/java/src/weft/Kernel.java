package weft;

import java.lang.invoke.MethodHandles;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import weft.specialize.Specializer;

/**
 * A version whose code is made at run time from the bytecode of one method, the version's copy. That method
 * starts by naming what is to be constant, in a block that never runs:
 *
 * <pre>
 * if (weft.Kernel.marks("name checksum")) { weft.Kernel.bind(taps); weft.Kernel.bindElements(h); }
 * </pre>
 */
public final class Kernel {
  private static final int PENDING = 0, READY = 1, FAILED = 2;
  private static final boolean WAITS = "1".equals(System.getenv("WEFT_WAIT"));
  /** Jobs take turns, so that they leave the program and the JVM's compilers their processors. */
  private static final Object TURN = new Object();

  private final MethodHandles.Lookup lookup;
  private final Class<?> owner, face;
  private final String id;
  private final int[] inputs, knobs;
  private final Map<Long, Job> jobs = new ConcurrentHashMap<>();

  /**
   * @param lookup Of a class in the owner's module.
   * @param face An interface with one method, which takes the receiver, if any, and the arguments.
   * @param inputs The tuner's input for each value that is marked. Rows take two: their width, then their elements.
   * @param knobs The tuner's knob for each of the method's first parameters.
   */
  public Kernel(MethodHandles.Lookup lookup, Class<?> owner, String id, Class<?> face, int[] inputs, int[] knobs) {
    this.lookup = lookup;
    this.owner = owner;
    this.id = id;
    this.face = face;
    this.inputs = inputs.clone();
    this.knobs = knobs.clone();
  }

  public static boolean marks(String id) {
    return false;
  }

  public static void bind(boolean value) {}
  public static void bind(int value) {}
  public static void bind(long value) {}
  public static void bind(float value) {}
  public static void bind(double value) {}
  public static void bindElements(Object array) {}
  public static void bindRows(Object[] rows, boolean isWhole) {}

  /** For generated code, whose guard has failed. */
  public static void guardFailed(long site) {
    if (site != 0) Native.guardFailed(site);
  }

  int[] inputs() {
    return inputs;
  }

  /** The tuner's weft_generator. */
  int answer(long request, long site, double[] allKnobs, long[][] allInputs) {
    Job job = jobs.get(request);
    if (job == null) {
      job = new Job(site, allKnobs, allInputs);
      if (WAITS) job.run();
      else start(job);
      jobs.put(request, job);
    }
    if (job.failure == null) return job.generated == null ? PENDING : READY;
    Native.fail(request, Native.utf8(job.failure));
    return FAILED;
  }

  private static void start(Job job) {
    Thread thread = new Thread(null, job, "weft specializer", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  Object codeOf(long request) {
    return jobs.get(request).instance();
  }

  private final class Job implements Runnable {
    private final long site;
    private final double[] knobValues = new double[knobs.length];
    private final long[][] inputValues = new long[inputs.length][];
    private SoftReference<Object> loaded;
    volatile Specializer.Generated generated;
    volatile String failure;

    Job(long site, double[] allKnobs, long[][] allInputs) {
      this.site = site;
      for (int at = 0; at < knobs.length; at++) knobValues[at] = allKnobs[knobs[at]];
      for (int at = 0; at < inputs.length; at++) inputValues[at] = allInputs[inputs[at]];
    }

    @Override
    public void run() {
      try {
        Specializer.Generated made;
        synchronized (TURN) {
          made = Specializer.generate(MethodHandles.privateLookupIn(owner, lookup), id, face, knobValues, inputValues, site);
        }
        loaded = new SoftReference<>(made.load());
        generated = made;
      } catch (Specializer.Unfit reason) {
        failure = reason.getMessage();
      } catch (ReflectiveOperationException | RuntimeException | LinkageError | VirtualMachineError problem) {
        failure = "its code can't be made: " + problem.toString().lines().findFirst().orElse("");
      }
    }

    /** Loads the class again if it has been unloaded. */
    synchronized Object instance() {
      Object code = loaded.get();
      if (code == null) loaded = new SoftReference<>(code = generated.load());
      return code;
    }
  }
}
