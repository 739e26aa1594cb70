package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.SimdSupport.LANES;
import static tempograph.compute.cpu.loops.SimdSupport.SPECIES;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShuffle;

/** Sums the lanes of stored vectors in a fixed order, which {@code reduceLanes} does not keep. */
final class VectorLaneSums {
  private static final VectorShuffle<Float> SWAP_8 = createSwap(8);
  private static final VectorShuffle<Float> SWAP_4 = createSwap(4);
  private static final VectorShuffle<Float> SWAP_2 = createSwap(2);
  private static final VectorShuffle<Float> SWAP_1 = createSwap(1);

  private VectorLaneSums() {}

  /** Adds the sum of each of {@code count} vectors to its element of {@code sums}. */
  static void addSums(float[] vectors, float[] sums, int count) {
    for (int vector = 0; vector < count; vector++) {
      sums[vector] += sum(vectors, vector * LANES);
    }
  }

  static float sum(float[] vectors, int offset) {
    FloatVector sums = FloatVector.fromArray(SPECIES, vectors, offset);
    if (LANES > 8) {
      sums = sums.add(sums.rearrange(SWAP_8));
    }
    if (LANES > 4) {
      sums = sums.add(sums.rearrange(SWAP_4));
    }
    sums = sums.add(sums.rearrange(SWAP_2));
    return sums.add(sums.rearrange(SWAP_1)).lane(0);
  }

  private static VectorShuffle<Float> createSwap(int distance) {
    return VectorShuffle.fromOp(SPECIES, lane -> (lane ^ distance) % LANES);
  }
}
