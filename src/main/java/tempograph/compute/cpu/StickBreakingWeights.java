package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;

import java.util.Arrays;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.dense.Matrix;

/**
 * How each receiver's hazard is shared among the clocks at one step: stick-breaking over the
 * clocks, newest first. The edge from a receiver to itself is 1, so no clock older than its own
 * matters.
 */
final class StickBreakingWeights {
  private final int typeCount;

  /** The clocks, newest first. Those that never restarted stay in the order of their types. */
  private final int[] order;

  private final int[] ranks;

  /** Each has a value per receiver and clock. */
  private final double[] shares;

  private final double[] remainingWeight;
  private Clocks clocks = Clocks.HEARD;

  StickBreakingWeights(int typeCount) {
    this.typeCount = typeCount;
    order = new int[typeCount];
    ranks = new int[typeCount];
    shares = new double[typeCount * typeCount];
    remainingWeight = new double[typeCount * typeCount];
  }

  /** Puts the clocks in their order at the start of a sequence. */
  void reset(Clocks newClocks) {
    clocks = newClocks;
    Arrays.setAll(order, rank -> rank);
  }

  /** Takes the order of the step before, with {@code fired} restarted. */
  void advanceFrom(StickBreakingWeights before, int fired) {
    clocks = before.clocks;
    System.arraycopy(before.order, 0, order, 0, typeCount);
    System.arraycopy(before.order, 0, order, 1, before.ranks[fired]);
    order[0] = fired;
  }

  /** Computes the weights under the graph that starts at row {@code firstPair} of {@code edges}. */
  void compute(Matrix edges, int firstPair) {
    Arrays.fill(shares, 0);
    for (int rank = 0; rank < typeCount; rank++) {
      ranks[order[rank]] = rank;
    }
    for (int receiver = 0; receiver < typeCount; receiver++) {
      double rest = 1;
      for (int rank = getFirstRank(receiver); rank <= getOwnRank(receiver); rank++) {
        int pair = receiver * typeCount + order[rank];
        double edge = floats(edges)[at(edges, firstPair + pair)];
        remainingWeight[pair] = rest;
        shares[pair] = rest * edge;
        rest *= 1 - edge;
      }
    }
  }

  /** Adds the gradient of one receiver's edges, given that of its share of each clock. */
  void backward(
      int receiver, double[] shareGradient, Matrix edges, Matrix edgeGradient, int firstPair) {
    double older = shareGradient[receiver];
    for (int rank = getOwnRank(receiver) - 1; rank >= getFirstRank(receiver); rank--) {
      int pair = receiver * typeCount + order[rank];
      double gain = shareGradient[order[rank]] - older;
      floats(edgeGradient)[at(edgeGradient, firstPair + pair)] +=
          (float) (remainingWeight[pair] * gain);
      older += floats(edges)[at(edges, firstPair + pair)] * gain;
    }
  }

  /** The rank of the newest clock that {@code receiver} may follow. */
  int getFirstRank(int receiver) {
    return clocks == Clocks.OWN ? ranks[receiver] : 0;
  }

  int getOwnRank(int receiver) {
    return ranks[receiver];
  }

  int getClock(int rank) {
    return order[rank];
  }

  double getShare(int receiver, int clock) {
    return shares[receiver * typeCount + clock];
  }
}
