package tempograph.math;

/** Counter-based random numbers: a value depends on its key and counter alone, on any backend. */
public final class CounterRng {
  private CounterRng() {}

  /** Output {@code counter} of the SplitMix64 generator seeded with {@code key}. */
  public static long bits(long key, long counter) {
    long bits = key + (counter + 1) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  /** Standard logistic noise. It takes 23 bits, so that the uniform is exact as a float. */
  public static float logistic(long key, long counter) {
    float uniform = ((bits(key, counter) >>> 41) + 0.5f) * 0x1p-23f;
    return (float) Math.log(uniform / (1 - uniform));
  }
}
