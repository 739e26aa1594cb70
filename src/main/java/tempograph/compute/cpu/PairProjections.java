package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.ElementLoops.EXP_BOUND;

import java.util.Arrays;
import tempograph.compute.cpu.loops.ElementLoops;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.MatrixCursor;
import tempograph.compute.cpu.loops.PairLoops;
import tempograph.compute.kernel.dense.Matrix;

/**
 * One slot's receiver and sender projections, with their exponentials. As {@code exp(a + b) =
 * exp(a) * exp(b)}, a pair's ELU then costs a product, and exponentials are taken per type alone.
 */
public final class PairProjections {
  /** Each has a row of {@code 2 * hidden} per type: receiver projection, then sender projection. */
  public final MatrixCursor values = new MatrixCursor();

  public final MatrixCursor gradient = new MatrixCursor();

  /** Its rows are contiguous. */
  public float[] exps = {};

  /** By sender: the weight of its message to the selected receiver. */
  public float[] weights = {};

  public int typeCount;
  public int hidden;

  private final ElementLoops elements;
  private final MatrixCursor own = new MatrixCursor();
  private float[] original = {};
  private float[] shifted = {};
  private boolean outOfBounds;

  public PairProjections(ElementLoops elements) {
    this.elements = elements;
  }

  public void resize(Matrix halves, int newTypeCount) {
    typeCount = newTypeCount;
    hidden = halves.columns() / 2;
    gradient.over(halves);
    exps = HeapBuffer.ensureCapacity(exps, countValues());
    weights = HeapBuffer.ensureCapacity(weights, typeCount);
  }

  public void load(Matrix halves, int firstRow) {
    gradient.moveTo(HeapBuffer.at(halves, firstRow));
    values.over(gradient.values, gradient.stride).moveTo(gradient.offset);
    int runs = halves.contiguous() ? 1 : typeCount;
    int count = countValues() / runs;
    float largest = 0;
    for (int run = 0; run < runs; run++) {
      largest = Math.max(largest, elements.findMaxMagnitude(values.values, values.at(run), count));
      elements.exp(values.values, values.at(run), 1, exps, run * count, count);
    }
    outOfBounds = largest > EXP_BOUND;
    if (outOfBounds) {
      original = HeapBuffer.ensureCapacity(original, countValues());
      shifted = HeapBuffer.ensureCapacity(shifted, countValues());
      for (int type = 0; type < typeCount; type++) {
        System.arraycopy(values.values, values.at(type), original, 2 * hidden * type, 2 * hidden);
      }
      values.over(shifted, 2 * hidden);
    }
  }

  /**
   * Prepares the pairs of {@code receiver}. Projections beyond the exponent bound may still cancel,
   * so then the receiver's is added to each sender's before the sum is clamped.
   */
  public void selectReceiver(int receiver) {
    if (outOfBounds) {
      System.arraycopy(original, 0, shifted, 0, countValues());
      own.over(original, 0).moveTo(values.at(receiver));
      for (int sender = 0; sender < typeCount; sender++) {
        elements.addRows(own, 1, shifted, values.at(sender) + hidden, 0, hidden);
      }
      Arrays.fill(shifted, values.at(receiver), values.at(receiver) + hidden, 0);
      elements.exp(shifted, 0, 1, exps, 0, countValues());
    }
  }

  /** Adds each weighted message of {@code receiver} to its sender's row of {@code out}. */
  void addMessages(PairLoops pairs, int receiver, MatrixCursor out) {
    if (outOfBounds
        && pairs.addFromProjections(gradient, typeCount, hidden, receiver, weights, out)) {
      return;
    }
    selectReceiver(receiver);
    pairs.add(this, receiver, out);
  }

  /**
   * Starts the gradient in place of the projections. Afterwards only derivatives can be computed.
   */
  void clearGradient() {
    for (int type = 0; type < typeCount; type++) {
      Arrays.fill(gradient.values, gradient.at(type) + hidden, gradient.at(type) + 2 * hidden, 0);
    }
  }

  private int countValues() {
    return 2 * typeCount * hidden;
  }
}
