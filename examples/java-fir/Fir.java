import java.util.Arrays;
import java.util.Random;

/** Smooths a noisy signal with an 8-tap filter, for as many seconds as the first argument says. */
public class Fir {
  private final float[] weights;

  Fir(float... weights) {
    this.weights = weights;
  }

  void filter(float[] in, float[] out) {
    for (int i = 0; i + weights.length <= in.length; i++) {
      float sum = 0;
      for (int tap = 0; tap < weights.length; tap++) sum += weights[tap] * in[i + tap];
      out[i] = sum;
    }
  }

  public static void main(String[] args) {
    double seconds = args.length > 0 ? Double.parseDouble(args[0]) : 3;
    Random random = new Random(1);
    float[] in = new float[1 << 16], out = new float[in.length];
    for (int i = 0; i < in.length; i++) in[i] = (float) (Math.sin(i / 40.0) + random.nextGaussian() / 4);

    Fir lowPass = new Fir(0.02f, 0.07f, 0.17f, 0.24f, 0.24f, 0.17f, 0.07f, 0.02f);
    long fastest = Long.MAX_VALUE, began = System.nanoTime(), now;
    do {
      long before = System.nanoTime();
      lowPass.filter(in, out);
      now = System.nanoTime();
      if (now - began >= 0.75e9 * seconds) fastest = Math.min(fastest, now - before);
    } while (now - began < 1e9 * seconds);
    System.out.printf("checksum %08x%n", Arrays.hashCode(out));
    System.err.println("steady " + fastest / 1e3 + " us");
  }
}
