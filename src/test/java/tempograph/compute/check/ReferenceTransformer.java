package tempograph.compute.check;

import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.check.Doubles.set;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;

final class ReferenceTransformer implements TransformerKernels {
  private static final int SIMPSON_PARTS = 2000;

  /** One head of one step, with the slots of its keys and their softmax. */
  private record Query(Attention attention, int slot, int head, List<Integer> keySlots) {
    IntStream streamChannels() {
      return IntStream.range(head * getHeadSize(), (head + 1) * getHeadSize());
    }

    int getHeadSize() {
      return attention.getHiddenSize() / attention.headCount();
    }

    double getProjection(int row, int part, int channel) {
      return get(attention.projections(), row, part * attention.getHiddenSize() + channel);
    }

    double[] computeWeights() {
      double[] scores =
          keySlots.stream()
              .mapToDouble(key ->
                  streamChannels()
                          .mapToDouble(channel ->
                              getProjection(slot, 0, channel) * getProjection(key, 1, channel))
                          .sum()
                      / Math.sqrt(getHeadSize()))
              .toArray();
      double logSum = ReferenceMixture.logSumExp(scores);
      return Arrays.stream(scores).map(score -> Math.exp(score - logSum)).toArray();
    }
  }

  private static List<Query> listQueries(Attention attention) {
    PackedSequenceLayout layout = attention.batch().getLayout();
    List<Query> queries = new ArrayList<>();
    for (int sequence = 0; sequence < layout.getSequences().size(); sequence++) {
      List<Integer> slots = new ArrayList<>();
      for (int step = 0; step < layout.getSequences().get(sequence).getStepCount(); step++) {
        slots.addFirst(layout.slot(step, sequence));
        for (int head = 0; head < attention.headCount(); head++) {
          queries.add(
              new Query(
                  attention,
                  slots.getFirst(),
                  head,
                  slots.stream().limit(attention.span()).toList()));
        }
      }
    }
    return queries;
  }

  @Override
  public void attend(Attention attention, Matrix out) {
    Doubles.clear(out);
    for (Query query : listQueries(attention)) {
      double[] weights = query.computeWeights();
      for (int channel : query.streamChannels().toArray()) {
        for (int i = 0; i < weights.length; i++) {
          Doubles.add(
              out,
              query.slot,
              channel,
              weights[i] * query.getProjection(query.keySlots.get(i), 2, channel));
        }
      }
    }
  }

  @Override
  public void attendBackward(Attention attention, Matrix outGradient, Matrix projectionGradient) {
    Matrix out = Doubles.duplicate(outGradient);
    attend(attention, out);
    Doubles.clear(projectionGradient);
    int hiddenSize = attention.getHiddenSize();
    for (Query query : listQueries(attention)) {
      double[] weights = query.computeWeights();
      for (int i = 0; i < weights.length; i++) {
        int key = query.keySlots.get(i);
        double byScore =
            weights[i]
                / Math.sqrt(query.getHeadSize())
                * query
                    .streamChannels()
                    .mapToDouble(channel ->
                        get(outGradient, query.slot, channel)
                            * (query.getProjection(key, 2, channel)
                                - get(out, query.slot, channel)))
                    .sum();
        for (int channel : query.streamChannels().toArray()) {
          Doubles.add(
              projectionGradient,
              query.slot,
              channel,
              byScore * query.getProjection(key, 1, channel));
          Doubles.add(
              projectionGradient,
              key,
              hiddenSize + channel,
              byScore * query.getProjection(query.slot, 0, channel));
          Doubles.add(
              projectionGradient,
              key,
              2 * hiddenSize + channel,
              weights[i] * get(outGradient, query.slot, channel));
        }
      }
    }
  }

  @Override
  public void computeRateGradient(Matrix rates, Matrix targets) {
    int typeCount = rates.columns() / 3;
    for (int row = 0; row < rates.rows(); row++) {
      double wait = get(targets, row, 1);
      for (int type = 0; type < typeCount; type++) {
        double level = get(rates, row, type);
        double slope = get(rates, row, typeCount + type);
        double scale = Math.exp(get(rates, row, 2 * typeCount + type));
        double[] gradient = new double[3];
        for (int i = 0; i <= SIMPSON_PARTS; i++) {
          double time = wait * i / SIMPSON_PARTS;
          double factor =
              scale * wait / SIMPSON_PARTS / 3 * (i % SIMPSON_PARTS == 0 ? 1 : 2 + 2 * (i % 2));
          addRateDerivatives(gradient, factor, level + slope * time, time);
        }
        if (type == get(targets, row, 0)) {
          double end = level + slope * wait;
          addRateDerivatives(gradient, -1 / Math.log1p(Math.exp(end)), end, wait);
        }
        for (int part = 0; part < gradient.length; part++) {
          set(rates, row, part * typeCount + type, get(targets, row, 2) * gradient[part]);
        }
      }
    }
  }

  private static void addRateDerivatives(
      double[] sums, double factor, double argument, double time) {
    sums[0] += factor * Doubles.sigmoid(argument);
    sums[1] += factor * Doubles.sigmoid(argument) * time;
    sums[2] += factor * Math.log1p(Math.exp(argument));
  }
}
