package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.kernel.SoftplusHazard;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;

/**
 * Attention as matrix products on a contiguous copy of each sequence, a block of queries at a time.
 */
record CpuTransformer(LoopSet loops, DenseKernels dense) implements TransformerKernels {
  /** A larger block multiplies more masked pairs, and a smaller one packs its keys more often. */
  private static final int BLOCK_QUERIES = 48;

  /**
   * One head's queries from {@code first} to {@code end}, and the keys that any of them attends to.
   */
  private record Block(Attention attention, int head, int first, int end) {
    int getFirstKey() {
      return Math.max(first + 1 - attention.span(), 0);
    }

    int getHeadSize() {
      return attention.getHiddenSize() / attention.headCount();
    }

    float getScale() {
      return (float) (1 / Math.sqrt(getHeadSize()));
    }

    Matrix selectQueries(Matrix sequence) {
      return selectPart(sequence, 0, first);
    }

    Matrix selectKeys(Matrix sequence) {
      return selectPart(sequence, 1, getFirstKey());
    }

    Matrix selectValues(Matrix sequence) {
      return selectPart(sequence, 2, getFirstKey());
    }

    private Matrix selectPart(Matrix sequence, int part, int firstRow) {
      return sequence
          .rows(firstRow, end - firstRow)
          .columns(part * attention.getHiddenSize() + head * getHeadSize(), getHeadSize());
    }
  }

  @Override
  public void attend(Attention attention, Matrix out) {
    PackedSequenceLayout layout = attention.batch().getLayout();
    dense.clear(out);
    for (int sequence = 0; sequence < layout.getSequences().size(); sequence++) {
      Matrix projections = gatherSequence(layout, sequence, attention.projections());
      Matrix result = HeapBuffer.matrix(projections.rows(), out.columns());
      for (Block block : listBlocks(attention, projections.rows())) {
        multiply(
            computeWeights(block, projections),
            block.selectValues(projections),
            false,
            block.selectQueries(result));
      }
      scatterSequence(layout, sequence, result, out);
    }
  }

  @Override
  public void attendBackward(Attention attention, Matrix outGradient, Matrix projectionGradient) {
    PackedSequenceLayout layout = attention.batch().getLayout();
    dense.clear(projectionGradient);
    for (int sequence = 0; sequence < layout.getSequences().size(); sequence++) {
      Matrix projections = gatherSequence(layout, sequence, attention.projections());
      Matrix resultGradient = gatherSequence(layout, sequence, outGradient);
      Matrix gradient = HeapBuffer.matrix(projections.rows(), projections.columns());
      dense.clear(gradient);
      for (Block block : listBlocks(attention, projections.rows())) {
        Matrix weights = computeWeights(block, projections);
        Matrix scoreGradient = HeapBuffer.matrix(weights.rows(), weights.columns());
        multiply(
            block.selectQueries(resultGradient),
            block.selectValues(projections),
            true,
            scoreGradient);
        backpropagateSoftmax(weights, scoreGradient, block.getScale());
        multiply(
            scoreGradient, block.selectKeys(projections), false, block.selectQueries(gradient));
        dense.addTransposedProduct(
            scoreGradient, block.selectQueries(projections), block.selectKeys(gradient));
        dense.addTransposedProduct(
            weights, block.selectQueries(resultGradient), block.selectValues(gradient));
      }
      scatterSequence(layout, sequence, gradient, projectionGradient);
    }
  }

  private static List<Block> listBlocks(Attention attention, int stepCount) {
    List<Block> blocks = new ArrayList<>();
    for (int first = 0; first < stepCount; first += BLOCK_QUERIES) {
      for (int head = 0; head < attention.headCount(); head++) {
        blocks.add(new Block(attention, head, first, Math.min(first + BLOCK_QUERIES, stepCount)));
      }
    }
    return blocks;
  }

  /** The softmax of each query's scores, with zeros for the masked keys. */
  private Matrix computeWeights(Block block, Matrix projections) {
    Matrix weights = HeapBuffer.matrix(block.end - block.first, block.end - block.getFirstKey());
    multiply(block.selectQueries(projections), block.selectKeys(projections), true, weights);
    float[] values = floats(weights);
    for (int row = 0; row < weights.rows(); row++) {
      int start = at(weights, row);
      int end = start + block.first + row + 1 - block.getFirstKey();
      int first = Math.max(end - block.attention.span(), start);
      float maxScore = values[first];
      for (int i = first; i < end; i++) {
        maxScore = Math.max(maxScore, values[i]);
      }
      for (int i = first; i < end; i++) {
        values[i] -= maxScore;
      }
      loops.elements().exp(values, first, block.getScale(), values, first, end - first);
      float sum = 0;
      for (int i = first; i < end; i++) {
        sum += values[i];
      }
      for (int i = first; i < end; i++) {
        values[i] /= sum;
      }
      Arrays.fill(values, start, first, 0);
      Arrays.fill(values, end, start + weights.columns(), 0);
    }
    return weights;
  }

  /**
   * Replaces the gradient of the weights with that of the unscaled scores. Both matrices have one
   * layout.
   */
  private static void backpropagateSoftmax(Matrix weights, Matrix gradient, float scale) {
    float[] weightValues = floats(weights);
    float[] gradients = floats(gradient);
    for (int row = 0; row < weights.rows(); row++) {
      int first = at(weights, row);
      float mean = 0;
      for (int i = first; i < first + weights.columns(); i++) {
        mean += weightValues[i] * gradients[i];
      }
      for (int i = first; i < first + weights.columns(); i++) {
        gradients[i] = scale * weightValues[i] * (gradients[i] - mean);
      }
    }
  }

  private void multiply(Matrix left, Matrix right, boolean transposed, Matrix out) {
    var operand = new PackedOperand(right, transposed, loops.tiles().width());
    operand.refresh();
    dense.multiply(left, operand, null, IDENTITY, out);
  }

  private Matrix gatherSequence(PackedSequenceLayout layout, int sequence, Matrix slots) {
    Matrix steps =
        HeapBuffer.matrix(layout.getSequences().get(sequence).getStepCount(), slots.columns());
    for (int step = 0; step < steps.rows(); step++) {
      dense.copy(slots.rows(layout.slot(step, sequence), 1), steps.rows(step, 1));
    }
    return steps;
  }

  private void scatterSequence(
      PackedSequenceLayout layout, int sequence, Matrix steps, Matrix slots) {
    for (int step = 0; step < steps.rows(); step++) {
      dense.copy(steps.rows(step, 1), slots.rows(layout.slot(step, sequence), 1));
    }
  }

  @Override
  public void computeRateGradient(Matrix rates, Matrix targets) {
    float[] values = floats(rates);
    int typeCount = rates.columns() / 3;
    for (int row = 0; row < rates.rows(); row++) {
      var target = RowTarget.read(targets, row);
      if (target.weight() == 0) {
        dense.clear(rates.rows(row, 1));
        continue;
      }
      double wait = target.waitTime();
      for (int type = 0; type < typeCount; type++) {
        int index = at(rates, row) + type;
        double level = values[index];
        double change = values[index + typeCount] * wait;
        double factor = wait * Math.exp(values[index + 2 * typeCount]);
        double mean = SoftplusHazard.computeMean(level, change);
        boolean fires = type == target.nextType();
        double eventTerm = fires ? SoftplusHazard.computeLogDerivative(level + change) : 0;
        values[index] =
            (float)
                (target.weight()
                    * (factor * SoftplusHazard.computeLevelDerivative(level, change) - eventTerm));
        values[index + typeCount] =
            (float)
                (target.weight()
                    * wait
                    * (factor * SoftplusHazard.computeChangeDerivative(level, change, mean)
                        - eventTerm));
        values[index + 2 * typeCount] =
            (float) (target.weight() * (factor * mean - (fires ? 1 : 0)));
      }
    }
  }
}
