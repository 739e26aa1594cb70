package tempograph.compute.check;

import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.check.Doubles.set;
import static tempograph.compute.check.Doubles.sigmoid;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.math.CounterRng;

final class ReferenceEdges implements EdgeKernels {
  /** A row of a pair column, with its rows in the bias and in the costs. */
  private record Pair(SequenceBatch batch, int row) {
    int getTypeCount() {
      return batch.getConstants().typeCount();
    }

    int getCostRow() {
      return row / (getTypeCount() * getTypeCount());
    }

    int getSequence() {
      return getCostRow() % batch.getSequenceCount();
    }

    int getInterval() {
      return getCostRow() / batch.getSequenceCount();
    }

    int getBiasRow() {
      return getInterval() * getTypeCount() * getTypeCount()
          + row % (getTypeCount() * getTypeCount());
    }

    boolean isDiagonal() {
      return row / getTypeCount() % getTypeCount() == row % getTypeCount();
    }

    double getWeight() {
      return batch.getLayout().getSequences().get(getSequence()).weight();
    }

    double countSentEvents() {
      List<Slot> steps = Slot.listInInterval(batch, getSequence(), getInterval());
      long eventCount =
          steps.stream().filter(slot -> slot.getFiredType() == row % getTypeCount()).count();
      return (double) BASE_SPARSITY_COST + eventCount;
    }
  }

  @Override
  public void drawNoise(SequenceBatch batch, Matrix noise) {
    for (Pair pair : listPairs(batch)) {
      long key = batch.getLayout().noiseKey(pair.getSequence());
      set(noise, pair.row, CounterRng.logistic(key, pair.getBiasRow()));
    }
  }

  @Override
  public void computeProbabilities(SequenceBatch batch, Matrix prior, Matrix bias, Matrix edges) {
    for (Pair pair : listPairs(batch)) {
      add(prior, pair.row, get(bias, pair.getBiasRow()));
      set(edges, pair.row, pair.isDiagonal() ? 1 : sigmoid(get(prior, pair.row)));
    }
  }

  @Override
  public void sample(
      SequenceBatch batch, Logits logits, Matrix bias, Matrix noise, Matrix edges, Matrix costs) {
    Doubles.clear(costs);
    for (Pair pair : listPairs(batch)) {
      add(logits.prior(), pair.row, get(bias, pair.getBiasRow()));
      add(logits.posterior(), pair.row, get(bias, pair.getBiasRow()));
      if (pair.isDiagonal()) {
        set(edges, pair.row, 1);
        continue;
      }
      double prior = get(logits.prior(), pair.row);
      double posterior = get(logits.posterior(), pair.row);
      set(edges, pair.row, sigmoid((posterior + get(noise, pair.row)) / TEMPERATURE));
      double divergence =
          sigmoid(posterior) * (logSigmoid(posterior) - logSigmoid(prior))
              + sigmoid(-posterior) * (logSigmoid(-posterior) - logSigmoid(-prior));
      add(costs, pair.getCostRow(), 0, pair.getWeight() * divergence);
      add(
          costs,
          pair.getCostRow(),
          1,
          pair.getWeight() * sigmoid(posterior) * pair.countSentEvents());
    }
  }

  @Override
  public void sampleBackward(
      SequenceBatch batch,
      Logits logits,
      Matrix edges,
      Matrix edgeGradient,
      Matrix sparsity,
      Matrix biasGradient) {
    for (Pair pair : listPairs(batch)) {
      double toPrior = 0;
      double toPosterior = 0;
      if (!pair.isDiagonal()) {
        double prior = get(logits.prior(), pair.row);
        double posterior = get(logits.posterior(), pair.row);
        double edge = get(edges, pair.row);
        double toProbability = posterior - prior + get(sparsity, 0) * pair.countSentEvents();
        toPrior = pair.getWeight() * (sigmoid(prior) - sigmoid(posterior));
        toPosterior =
            pair.getWeight() * toProbability * sigmoid(posterior) * sigmoid(-posterior)
                + get(edgeGradient, pair.row) * edge * (1 - edge) / TEMPERATURE;
      }
      set(logits.prior(), pair.row, toPrior);
      set(logits.posterior(), pair.row, toPosterior);
      add(biasGradient, pair.getBiasRow(), toPrior + toPosterior);
    }
  }

  private static List<Pair> listPairs(SequenceBatch batch) {
    return IntStream.range(0, batch.getPairCount()).mapToObj(row -> new Pair(batch, row)).toList();
  }

  private static double logSigmoid(double value) {
    return Math.min(value, 0) - Math.log1p(Math.exp(-Math.abs(value)));
  }
}
