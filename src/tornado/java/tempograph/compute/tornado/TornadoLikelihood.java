package tempograph.compute.tornado;

import static tempograph.compute.kernel.LikelihoodKernels.usesEdges;
import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.padToWidth;
import static tempograph.compute.tornado.TornadoBatch.getPaddingRows;
import static tempograph.compute.tornado.TornadoBatch.getUsedRows;

import java.lang.foreign.MemorySegment;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.math.NormalTail;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/** The likelihood: evaluates each clock, weights the clocks, and backpropagates through each. */
final class TornadoLikelihood implements LikelihoodKernels {
  private final WorkGroupScheduler scheduler;
  private final Matrix tailCoefficients;

  TornadoLikelihood(WorkGroupScheduler scheduler) {
    this.scheduler = scheduler;
    tailCoefficients = scheduler.queue.allocate(1, NormalTail.COEFFICIENT_COUNT);
    scheduler.queue.write(MemorySegment.ofArray(NormalTail.getCoefficients()), tailCoefficients);
  }

  @Override
  public void score(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, Matrix terms) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      new Pass(scope, batch, mixtures).enqueueForward(clocks, edges, terms);
    }
  }

  @Override
  public void scoreWithGradient(
      SequenceBatch batch,
      Clocks clocks,
      Matrix mixtures,
      Matrix edges,
      Matrix terms,
      Matrix edgeGradient) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Pass pass = new Pass(scope, batch, mixtures);
      pass.enqueueForward(clocks, edges, terms);
      pass.enqueueBackward(scope.allocateScratch(pass.nodeCount, pass.prepared.columns()));
      scheduler.clear(getPaddingRows(batch, mixtures));
      if (usesEdges(clocks)) {
        Instruction instruction =
            scheduler.partitionByRows(EventProgram.SUM_EDGE_GRADIENTS, batch.getPairCount(), 1);
        scheduler.add(pass.putBuffers(instruction, false).writesOwn(edgeGradient));
      } else {
        scheduler.clear(edgeGradient);
      }
    }
  }

  /** The scratch of one call, and the instructions on it. */
  private final class Pass {
    final SequenceBatch batch;
    final Matrix raw;
    final int nodeCount;
    final int width;
    final Matrix prepared;
    final Matrix cells;
    final Matrix hazards;

    Pass(AlignedScratchScope scope, SequenceBatch batch, Matrix mixtures) {
      this.batch = batch;
      raw = getUsedRows(batch, mixtures);
      nodeCount = raw.rows();
      width = padToWidth(raw.columns() / 3);
      prepared = scope.allocateScratch(nodeCount, 3 * width);
      cells =
          scope.allocateScratch(
              nodeCount, LikelihoodBuffers.BLOCK_COUNT * batch.getConstants().typeCount());
      hazards = scope.allocateScratch(nodeCount, LikelihoodBuffers.HAZARD_COLUMNS);
    }

    void enqueueForward(Clocks clocks, Matrix edges, Matrix terms) {
      Instruction prepare = scheduler.partitionByRows(EventProgram.PREPARE_MIXTURES, nodeCount, 1);
      scheduler.add(prepare.readsOwn(raw).put(raw.columns() / 3).writesOwn(prepared).put(width));
      Instruction evaluate =
          scheduler.partitionByRows(
              EventProgram.EVALUATE_CLOCKS, nodeCount, batch.getConstants().typeCount());
      scheduler.add(putBuffers(evaluate, true).reads(prepared).put(width).reads(tailCoefficients));
      Instruction sumTerms =
          putBuffers(scheduler.partitionByRows(EventProgram.TERMS, nodeCount, 1), true);
      scheduler.add(
          sumTerms.put(usesEdges(clocks)).reads(edges).writesOwn(getUsedRows(batch, terms)));
      scheduler.clear(getPaddingRows(batch, terms));
    }

    void enqueueBackward(Matrix gradient) {
      Instruction backward =
          scheduler.partitionByRows(EventProgram.CLOCKS_BACKWARD, nodeCount, width / WIDTH);
      putBuffers(backward, false).readsOwn(prepared).put(width).reads(tailCoefficients);
      scheduler.add(backward.writesOwn(gradient));
      Instruction prepareBackward =
          scheduler.partitionByRows(EventProgram.PREPARE_MIXTURES_BACKWARD, nodeCount, 1);
      prepareBackward.writesOwn(raw).put(raw.columns() / 3).readsOwn(prepared).put(width);
      scheduler.add(prepareBackward.readsOwn(gradient));
    }

    /** Adds the fields that {@link LikelihoodBuffers#read} takes. */
    Instruction putBuffers(Instruction instruction, boolean writes) {
      TornadoBatch.putIndex(batch, instruction);
      return writes
          ? instruction.writes(cells).writes(hazards)
          : instruction.reads(cells).reads(hazards);
    }
  }

  /** On the device: the clocks and incoming edges of one receiver in one slot. */
  private record ReceiverClocks(
      LikelihoodBuffers buffers, boolean usesEdges, FloatMatrixView edges, int slot, int receiver) {
    int getSender(int rank) {
      return buffers.index().nodes().getInt(getClock(rank), BatchIndexView.TYPE_BY_RECENCY);
    }

    int getClock(int sender) {
      return slot * buffers.index().typeCount() + sender;
    }

    float getEdge(int sender) {
      float other = usesEdges ? edges.get(buffers.index().getPair(slot, receiver, sender), 0) : 0;
      return sender == receiver ? 1 : other;
    }

    /** A clock's hazard, integrated over the step. */
    float integrateHazard(int sender) {
      BatchIndexView index = buffers.index();
      int clock = getClock(sender);
      int earlier =
          index.getSlotField(slot, BatchIndexView.PREVIOUS_SLOT) * index.typeCount() + sender;
      boolean starts = index.nodes().getInt(clock, BatchIndexView.ANCHOR) == slot;
      float maxExponent =
          starts ? 0 : buffers.get(LikelihoodBuffers.MAX_EXPONENT, earlier, receiver);
      float sum = starts ? 1 : buffers.get(LikelihoodBuffers.SCALED_SUM, earlier, receiver);
      return (maxExponent - buffers.get(LikelihoodBuffers.MAX_EXPONENT, clock, receiver))
          + TornadoMath.log(sum / buffers.get(LikelihoodBuffers.SCALED_SUM, clock, receiver));
    }

    float getLogHazard(int sender) {
      return buffers.hazards().get(getClock(sender), LikelihoodBuffers.LOG_HAZARD);
    }

    /** Hazards are summed relative to this, so that they neither underflow nor lose digits. */
    float findMaxLogHazard() {
      float maxExponent = MixtureKernels.LOWEST;
      for (int sender = 0; sender < buffers.index().typeCount(); sender++) {
        maxExponent = Math.max(maxExponent, getLogHazard(sender));
      }
      return maxExponent;
    }

    /**
     * Stores in {@link LikelihoodBuffers#EDGE_GRADIENT} the product of {@code 1 - edge} over all
     * newer clocks. Returns the receiver's hazard divided by {@code exp(maxExponent)} if it {@code
     * fires}, or else 1.
     */
    float computeWeights(boolean fires, float maxExponent) {
      float remainingWeight = 1;
      float total = fires ? 0 : 1;
      for (int rank = 0; rank < buffers.index().typeCount(); rank++) {
        int sender = getSender(rank);
        float edge = getEdge(sender);
        buffers.set(LikelihoodBuffers.EDGE_GRADIENT, getClock(sender), receiver, remainingWeight);
        if (fires) {
          total +=
              (remainingWeight * edge + MIN_CLOCK_WEIGHT)
                  * TornadoMath.exp(getLogHazard(sender) - maxExponent);
        }
        remainingWeight *= 1 - edge;
      }
      return total;
    }
  }

  /** A lane takes a node. */
  static void computeTerms(FloatHeapView heap, InstructionDecoder decoder) {
    LikelihoodBuffers buffers = LikelihoodBuffers.read(heap, decoder);
    boolean usesEdges = decoder.readBoolean();
    FloatMatrixView edges = decoder.readView(heap);
    FloatMatrixView terms = decoder.readView(heap);
    BatchIndexView index = buffers.index();
    int typeCount = index.typeCount();
    for (int node = decoder.getFirstItem(); node < decoder.end; node += decoder.laneCount) {
      int slot = node / typeCount;
      int receiver = node - slot * typeCount;
      ReceiverClocks clocks = new ReceiverClocks(buffers, usesEdges, edges, slot, receiver);
      float weight = index.slots().get(slot, BatchIndexView.WEIGHT);
      boolean fires = index.getSlotField(slot, BatchIndexView.NEXT_TYPE) == receiver;
      float maxExponent = fires ? clocks.findMaxLogHazard() : 0;
      float total = clocks.computeWeights(fires, maxExponent);
      float term = maxExponent + TornadoMath.log(total);
      // Oldest clock first. The running cost assumes that the edges of all newer clocks are zero.
      float olderCost = 0;
      for (int rank = typeCount - 1; rank >= 0; rank--) {
        int sender = clocks.getSender(rank);
        int clock = clocks.getClock(sender);
        float edge = clocks.getEdge(sender);
        float remainingWeight = buffers.get(LikelihoodBuffers.EDGE_GRADIENT, clock, receiver);
        float clockWeight = remainingWeight * edge;
        float cost = clocks.integrateHazard(sender);
        term -= clockWeight * cost;
        if (fires) {
          float relative = TornadoMath.exp(clocks.getLogHazard(sender) - maxExponent) / total;
          buffers
              .hazards()
              .set(
                  clock,
                  LikelihoodBuffers.RESPONSIBILITY,
                  weight * (clockWeight + MIN_CLOCK_WEIGHT) * relative);
          cost -= relative;
        }
        buffers.set(LikelihoodBuffers.CLOCK_WEIGHT, clock, receiver, weight * clockWeight);
        buffers.set(
            LikelihoodBuffers.EDGE_GRADIENT,
            clock,
            receiver,
            weight * remainingWeight * (cost - olderCost));
        olderCost = edge * cost + (1 - edge) * olderCost;
      }
      terms.set(node, 0, weight * term);
    }
  }

  /** A lane takes a pair through the steps of its interval. */
  static void sumEdgeGradients(FloatHeapView heap, InstructionDecoder decoder) {
    LikelihoodBuffers buffers = LikelihoodBuffers.read(heap, decoder);
    FloatMatrixView out = decoder.readView(heap);
    BatchIndexView index = buffers.index();
    int typeCount = index.typeCount();
    for (int pair = decoder.getFirstItem(); pair < decoder.end; pair += decoder.laneCount) {
      int graph = pair / (typeCount * typeCount);
      int slot = index.graphs().getInt(graph, BatchIndexView.FIRST_SLOT);
      float sum = 0;
      for (int remainingSteps = index.graphs().getInt(graph, BatchIndexView.STEP_COUNT);
          remainingSteps > 0;
          remainingSteps--) {
        sum +=
            buffers.get(
                LikelihoodBuffers.EDGE_GRADIENT,
                slot * typeCount + pair % typeCount,
                pair / typeCount % typeCount);
        slot = index.getSlotField(slot, BatchIndexView.NEXT_SLOT);
      }
      out.set(pair, 0, sum);
    }
  }
}
