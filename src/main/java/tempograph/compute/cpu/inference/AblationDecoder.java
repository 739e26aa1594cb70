package tempograph.compute.cpu.inference;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import tempograph.compute.cpu.CpuDense;
import tempograph.compute.cpu.CpuGru;
import tempograph.compute.cpu.PairProjections;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MixtureBlocks;
import tempograph.compute.cpu.loops.PairLoops;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.DecoderWeights;

/**
 * Runs one sequence's decoder under several variants of its graph, one per lane. A variant omits
 * the row of its ablated sender, which no other node reads, and skips the steps of that sender's
 * events, which change no other state. All variants share the product with the features.
 */
final class AblationDecoder {
  /** The sender of the variant that keeps all edges. */
  static final int NO_SENDER = -1;

  /** Variants are multiplied together until they have this many rows, which the L1 cache holds. */
  private static final int TARGET_ROW_COUNT = 24;

  private final int typeCount;
  private final int hidden;
  private final LoopSet loops;
  private final CpuDense dense;
  private final CpuGru gru;
  private final PairProjections projections;
  private final Matrix inputTerms;
  private final Matrix work;
  private final Matrix messages;
  private final Matrix states;
  private final Matrix mixtures;

  /** By row of {@link #states} and sender's row within the variant. */
  private final float[] messageWeights;

  private final float[] updateWeights;

  /** The first row of each variant in {@link #states}, and then the number of rows. */
  private final int[] firstRows;

  private int[] senders = {};
  private float[] edges = {};
  private int edgeOffset;

  AblationDecoder(int typeCount, int hidden, int parameterCount, LoopSet loops) {
    this.typeCount = typeCount;
    this.hidden = hidden;
    this.loops = loops;
    int laneCount = loops.inference().getLaneCount();
    dense = new CpuDense(loops);
    gru = new CpuGru(loops);
    projections = new PairProjections(loops.elements());
    inputTerms = HeapBuffer.matrix(typeCount, 6 * hidden);
    work = HeapBuffer.matrix(TARGET_ROW_COUNT + typeCount, 6 * hidden);
    messages = HeapBuffer.matrix(work.rows(), hidden);
    states = HeapBuffer.matrix(laneCount * typeCount, hidden);
    mixtures = HeapBuffer.matrix(states.rows(), parameterCount);
    messageWeights = new float[states.rows() * typeCount];
    updateWeights = new float[work.rows()];
    firstRows = new int[laneCount + 1];
  }

  /** Starts a sequence, with a variant for each of {@code ablatedSenders}. */
  void startSequence(int[] ablatedSenders) {
    senders = ablatedSenders;
    for (int lane = 0; lane < senders.length; lane++) {
      firstRows[lane + 1] = firstRows[lane] + typeCount - (senders[lane] == NO_SENDER ? 0 : 1);
    }
    dense.clear(states);
  }

  /** Sets the full graph of the following steps, which starts at {@code graphOffset}. */
  void setGraph(float[] graphs, int graphOffset) {
    edges = graphs;
    edgeOffset = graphOffset;
    float scale = (float) (1 / Math.sqrt(Math.max(typeCount - 1, 1)));
    for (int lane = 0; lane < senders.length; lane++) {
      for (int row = 0; row < countRows(lane); row++) {
        int source = edgeOffset + getNode(lane, row) * typeCount;
        int target = (firstRows[lane] + row) * typeCount;
        for (int column = 0; column < countRows(lane); column++) {
          messageWeights[target + column] =
              column == row ? 0 : scale * edges[source + getNode(lane, column)];
        }
      }
    }
  }

  /**
   * Runs one step.
   *
   * @param firedType the type of the event that begins it, or a negative value in step 0
   */
  void advance(DecoderWeights weights, Matrix features, int firedType) {
    dense.multiply(features, weights.input(), weights.inputBias(), IDENTITY, inputTerms);
    for (int first = 0; first < senders.length; ) {
      int end = first;
      while (end < senders.length
          && (firedType < 0 || senders[end] != firedType)
          && firstRows[end] - firstRows[first] < TARGET_ROW_COUNT) {
        end++;
      }
      if (end > first) {
        advanceLanes(weights, first, end, firedType);
      }
      first = Math.max(end, first + 1);
    }
    int rowCount = firstRows[senders.length];
    dense.multiply(
        states.firstRows(rowCount),
        weights.head(),
        weights.headBias(),
        IDENTITY,
        mixtures.firstRows(rowCount));
  }

  private void advanceLanes(DecoderWeights weights, int firstLane, int endLane, int firedType) {
    int firstRow = firstRows[firstLane];
    int rowCount = firstRows[endLane] - firstRow;
    for (int lane = firstLane; lane < endLane; lane++) {
      int firstTarget = firstRows[lane] - firstRow;
      int skippedNode = senders[lane] == NO_SENDER ? typeCount : senders[lane];
      copyInputTerms(0, firstTarget, skippedNode);
      copyInputTerms(skippedNode + 1, firstTarget + skippedNode, countRows(lane) - skippedNode);
      for (int row = 0; row < countRows(lane); row++) {
        updateWeights[firstTarget + row] =
            firedType < 0 ? 1 : edges[edgeOffset + getNode(lane, row) * typeCount + firedType];
      }
    }
    Matrix terms = work.firstRows(rowCount);
    Matrix laneStates = states.rows(firstRow, rowCount);
    Matrix stateTerms = terms.columns(0, 5 * hidden);
    dense.multiply(laneStates, weights.fromState(), stateTerms, IDENTITY, stateTerms);
    for (int lane = firstLane; lane < endLane; lane++) {
      sumMessages(lane, firstRows[lane] - firstRow);
    }
    Matrix messageTerms = terms.columns(3 * hidden, 3 * hidden);
    dense.multiply(
        messages.firstRows(rowCount), weights.fromMessages(), messageTerms, IDENTITY, messageTerms);
    gru.update(terms.columns(2 * hidden, 4 * hidden), laneStates, laneStates, updateWeights);
  }

  private void copyInputTerms(int firstNode, int firstRow, int rowCount) {
    if (rowCount > 0) {
      System.arraycopy(
          floats(inputTerms),
          at(inputTerms, firstNode),
          floats(work),
          at(work, firstRow),
          rowCount * work.columns());
    }
  }

  private void sumMessages(int lane, int firstRow) {
    Matrix laneProjections = work.columns(0, 2 * hidden);
    PairLoops pairs = loops.pairs().forColumns(hidden);
    projections.resize(laneProjections, countRows(lane));
    projections.load(laneProjections, firstRow);
    for (int row = 0; row < countRows(lane); row++) {
      projections.selectReceiver(row);
      System.arraycopy(
          messageWeights,
          (firstRows[lane] + row) * typeCount,
          projections.weights,
          0,
          countRows(lane));
      pairs.sum(projections, row, floats(messages), at(messages, firstRow + row));
    }
  }

  /** Stores the latest step's mixtures of each receiver in the blocks from {@code firstBlock}. */
  void storeMixtures(MixtureBlocks blocks, int firstBlock) {
    for (int receiver = 0; receiver < typeCount; receiver++) {
      for (int lane = 0; lane < blocks.width; lane++) {
        // A lane that has no row for this receiver is not read, but must hold valid parameters.
        int source = lane < senders.length && senders[lane] != receiver ? lane : 0;
        int row = receiver - (senders[source] != NO_SENDER && receiver > senders[source] ? 1 : 0);
        blocks.setLane(
            firstBlock + receiver,
            lane,
            floats(mixtures),
            at(mixtures, firstRows[source] + Math.min(row, countRows(source) - 1)));
      }
      blocks.decodeBlock(firstBlock + receiver);
    }
  }

  private int countRows(int lane) {
    return firstRows[lane + 1] - firstRows[lane];
  }

  private int getNode(int lane, int row) {
    return senders[lane] != NO_SENDER && row >= senders[lane] ? row + 1 : row;
  }
}
