package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;

import java.util.Arrays;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MatrixCursor;
import tempograph.compute.cpu.loops.PairLoops;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

final class CpuMessages implements MessageKernels {
  private final LoopSet loops;
  private final DenseKernels dense;
  private final PairProjections projections;
  private final MatrixCursor sums = new MatrixCursor();
  private final MatrixCursor gradient = new MatrixCursor();
  private PairLoops pairs;
  private float[] dots = {};

  CpuMessages(LoopSet loops, DenseKernels dense) {
    this.loops = loops;
    pairs = loops.pairs();
    projections = new PairProjections(loops.elements());
    this.dense = dense;
  }

  @Override
  public void incomingMean(SequenceBatch batch, Matrix halves, Matrix out) {
    int typeCount = resizeProjections(batch, halves);
    for (int node = 0; node < batch.getLayout().getUsedSlotCount() * typeCount; node += typeCount) {
      projections.load(halves, node);
      for (int receiver = 0; receiver < typeCount; receiver++) {
        selectWithUniformWeights(receiver);
        pairs.sum(projections, receiver, floats(out), at(out, node + receiver));
      }
    }
    ((CpuBatch) batch).clearPadding(out);
  }

  @Override
  public void incomingMeanBackward(SequenceBatch batch, Matrix halves, Matrix outGradient) {
    int typeCount = resizeProjections(batch, halves);
    gradient.over(floats(outGradient), 0);
    for (int node = 0; node < batch.getLayout().getUsedSlotCount() * typeCount; node += typeCount) {
      projections.load(halves, node);
      projections.clearGradient();
      for (int receiver = 0; receiver < typeCount; receiver++) {
        selectWithUniformWeights(receiver);
        pairs.backward(projections, receiver, gradient.moveTo(at(outGradient, node + receiver)));
      }
    }
    ((CpuBatch) batch).clearPadding(halves);
  }

  @Override
  public void intervalMean(SequenceBatch batch, Matrix halves, Matrix out) {
    CpuBatch index = (CpuBatch) batch;
    int typeCount = resizeProjections(batch, halves);
    dense.clear(out);
    sums.over(out);
    for (int sequence = 0; sequence < batch.getSequenceCount(); sequence++) {
      for (int step = 0; step < index.sequence(sequence).getStepCount(); step++) {
        loadForMean(index, step, sequence, halves);
        for (int receiver = 0; receiver < typeCount; receiver++) {
          int pair = index.getPairRow(step, sequence) + receiver * typeCount;
          projections.addMessages(pairs, receiver, sums.moveTo(at(out, pair)));
        }
      }
    }
  }

  @Override
  public void intervalMeanBackward(SequenceBatch batch, Matrix halves, Matrix outGradient) {
    CpuBatch index = (CpuBatch) batch;
    int typeCount = resizeProjections(batch, halves);
    gradient.over(outGradient);
    for (int sequence = 0; sequence < batch.getSequenceCount(); sequence++) {
      for (int step = 0; step < index.sequence(sequence).getStepCount(); step++) {
        loadForMean(index, step, sequence, halves);
        projections.clearGradient();
        for (int receiver = 0; receiver < typeCount; receiver++) {
          projections.selectReceiver(receiver);
          int pair = index.getPairRow(step, sequence) + receiver * typeCount;
          pairs.backward(projections, receiver, gradient.moveTo(at(outGradient, pair)));
        }
      }
    }
    index.clearPadding(halves);
  }

  @Override
  public void weightedSum(BatchStep step, Matrix halves, Matrix out) {
    int typeCount = resizeProjections(step.batch(), halves);
    for (int node = 0; node < halves.rows(); node += typeCount) {
      projections.load(halves, node);
      int pair = ((CpuBatch) step.batch()).getPairRow(step.index(), node / typeCount);
      for (int receiver = 0; receiver < typeCount; receiver++) {
        selectWithEdgeWeights(receiver, step.edges(), pair + receiver * typeCount);
        pairs.sum(projections, receiver, floats(out), at(out, node + receiver));
      }
    }
  }

  @Override
  public void weightedSumBackward(
      BatchStep step, Matrix halves, Matrix outGradient, Matrix edgeGradient) {
    int typeCount = resizeProjections(step.batch(), halves);
    gradient.over(floats(outGradient), 0);
    for (int node = 0; node < halves.rows(); node += typeCount) {
      projections.load(halves, node);
      int pair = ((CpuBatch) step.batch()).getPairRow(step.index(), node / typeCount);
      for (int receiver = 0; receiver < typeCount; receiver++) {
        projections.selectReceiver(receiver);
        gradient.moveTo(at(outGradient, node + receiver));
        addEdgeGradient(receiver, edgeGradient, pair + receiver * typeCount);
      }
      projections.clearGradient();
      for (int receiver = 0; receiver < typeCount; receiver++) {
        selectWithEdgeWeights(receiver, step.edges(), pair + receiver * typeCount);
        pairs.backward(projections, receiver, gradient.moveTo(at(outGradient, node + receiver)));
      }
    }
  }

  private void addEdgeGradient(int receiver, Matrix edgeGradient, int firstPair) {
    float scale = computeSumScale();
    dots = HeapBuffer.ensureCapacity(dots, projections.typeCount);
    Arrays.fill(dots, 0);
    pairs.addDotProducts(projections, receiver, gradient, dots);
    dots[receiver] = 0;
    for (int sender = 0; sender < projections.typeCount; sender++) {
      floats(edgeGradient)[at(edgeGradient, firstPair + sender)] += scale * dots[sender];
    }
  }

  private int resizeProjections(SequenceBatch batch, Matrix halves) {
    projections.resize(halves, batch.getConstants().typeCount());
    pairs = loops.pairs().forColumns(projections.hidden);
    return projections.typeCount;
  }

  private void loadForMean(CpuBatch batch, int step, int sequence, Matrix halves) {
    projections.load(halves, batch.getNodeRow(step, sequence));
    Arrays.fill(projections.weights, 1f / batch.getStepCount(batch.getGraphIndex(step, sequence)));
  }

  private void selectWithUniformWeights(int receiver) {
    projections.selectReceiver(receiver);
    Arrays.fill(projections.weights, 1f / Math.max(projections.typeCount - 1, 1));
    projections.weights[receiver] = 0;
  }

  private void selectWithEdgeWeights(int receiver, Matrix edges, int firstPair) {
    projections.selectReceiver(receiver);
    float scale = computeSumScale();
    for (int sender = 0; sender < projections.typeCount; sender++) {
      projections.weights[sender] = scale * floats(edges)[at(edges, firstPair + sender)];
    }
    projections.weights[receiver] = 0;
  }

  private float computeSumScale() {
    return (float) (1 / Math.sqrt(Math.max(projections.typeCount - 1, 1)));
  }
}
