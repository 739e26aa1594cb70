package tempograph.compute.cpu.loops;

import tempograph.compute.cpu.PairProjections;

/**
 * The messages to one receiver. With {@code slope = min(exp(x), 1)}, {@code elu(x) + 1 = max(x + 1,
 * slope)}, since {@code exp(x) >= x + 1}.
 */
public class PairLoops {
  /** The loops that suit messages of this many columns. */
  public PairLoops forColumns(int hidden) {
    return this;
  }

  /** Writes the weighted sum of the messages. The receiver's own weight must be zero. */
  public void sum(PairProjections projections, int receiver, float[] out, int outOffset) {
    for (int i = 0; i < projections.hidden; i++) {
      float sum = 0;
      for (int sender = 0; sender < projections.typeCount; sender++) {
        sum += projections.weights[sender] * message(projections, receiver, sender, i);
      }
      out[outOffset + i] = sum;
    }
  }

  /** Adds each weighted message to its sender's row of {@code out}. */
  public void add(PairProjections projections, int receiver, MatrixCursor out) {
    for (int sender = 0; sender < projections.typeCount; sender++) {
      for (int i = 0; i < projections.hidden; i++) {
        out.values[out.at(sender) + i] +=
            projections.weights[sender] * message(projections, receiver, sender, i);
      }
    }
  }

  /**
   * As {@link PairProjections#selectReceiver} and then {@link #add} for projections beyond the
   * bound of the exponential, with the same bits. Returns false, and does nothing, if there is no
   * fused loop.
   */
  public boolean addFromProjections(
      MatrixCursor projections,
      int typeCount,
      int hidden,
      int receiver,
      float[] weights,
      MatrixCursor out) {
    return false;
  }

  /** Adds to {@code dots} the product of each message, unweighted, with {@code gradient}. */
  public void addDotProducts(
      PairProjections projections, int receiver, MatrixCursor gradient, float[] dots) {
    for (int sender = 0; sender < projections.typeCount; sender++) {
      for (int i = 0; i < projections.hidden; i++) {
        dots[sender] +=
            gradient.values[gradient.offset + i] * message(projections, receiver, sender, i);
      }
    }
  }

  /**
   * Writes the receiver's gradient and adds to the senders', given a row of {@code outGradient} per
   * message.
   */
  public void backward(PairProjections projections, int receiver, MatrixCursor outGradient) {
    MatrixCursor sums = projections.gradient;
    for (int i = 0; i < projections.hidden; i++) {
      float sum = 0;
      for (int sender = 0; sender < projections.typeCount; sender++) {
        float slope = slope(projections, receiver, sender, i);
        float gradient =
            projections.weights[sender] * slope * outGradient.values[outGradient.at(sender) + i];
        sum += gradient;
        sums.values[sums.at(sender) + projections.hidden + i] += gradient;
      }
      sums.values[sums.at(receiver) + i] = sum;
    }
  }

  private static float message(PairProjections projections, int receiver, int sender, int i) {
    MatrixCursor halves = projections.values;
    float sum =
        halves.values[halves.at(receiver) + i]
            + halves.values[halves.at(sender) + projections.hidden + i];
    return Math.max(sum + 1, slope(projections, receiver, sender, i)) - 1;
  }

  private static float slope(PairProjections projections, int receiver, int sender, int i) {
    int hidden = projections.hidden;
    return Math.min(
        projections.exps[2 * hidden * receiver + i]
            * projections.exps[2 * hidden * sender + hidden + i],
        1);
  }
}
