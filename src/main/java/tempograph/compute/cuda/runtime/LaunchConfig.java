package tempograph.compute.cuda.runtime;

/**
 * The shape of a launch.
 *
 * @param cooperative whether all blocks are resident at once, which grid barriers require
 */
public record LaunchConfig(
    long blockCount, int layerCount, int threadCount, int sharedBytes, boolean cooperative) {
  public static final int WARP_SIZE = 32;

  // The launch bounds of the kernels that declare no thread count of their own.
  public static final int SMALL_BLOCK_THREADS = 128;
  public static final int BLOCK_THREADS = 256;
  public static final int MAX_BLOCK_THREADS = 1024;

  public static LaunchConfig of(long blockCount, int threadCount) {
    return new LaunchConfig(blockCount, 1, threadCount, 0, false);
  }

  /** A thread for each of {@code itemCount}. */
  public static LaunchConfig coverItems(long itemCount, int threadCount) {
    return of(Math.ceilDiv(itemCount, threadCount), threadCount);
  }

  /** Whole warps for {@code itemCount}, but at most {@code maxThreadCount} threads. */
  public static int roundToWarps(long itemCount, int maxThreadCount) {
    return Math.clamp(Math.ceilDiv(itemCount, WARP_SIZE) * WARP_SIZE, WARP_SIZE, maxThreadCount);
  }

  /** Sets {@code gridDim.y}. */
  public LaunchConfig withLayers(int count) {
    return new LaunchConfig(blockCount, count, threadCount, sharedBytes, cooperative);
  }

  public LaunchConfig withSharedBytes(int bytes) {
    return new LaunchConfig(blockCount, layerCount, threadCount, bytes, cooperative);
  }

  public LaunchConfig asCooperative() {
    return new LaunchConfig(blockCount, layerCount, threadCount, sharedBytes, true);
  }
}
