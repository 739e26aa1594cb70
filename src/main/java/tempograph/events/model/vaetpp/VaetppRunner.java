package tempograph.events.model.vaetpp;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.DoubleToIntFunction;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.inference.NextEventSummary;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.HazardPlan;
import tempograph.events.model.Hazards;
import tempograph.events.model.neural.BatchItem;
import tempograph.events.model.neural.ForwardPass;
import tempograph.events.model.neural.NetworkModule.Stage;
import tempograph.events.model.neural.NetworkRunner;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.neural.Replica;
import tempograph.events.model.neural.SequenceChunker;
import tempograph.math.ArrayMath;
import tempograph.math.LogSpaceMath;

/** VAETPP on a device. Adds the queries about its graph. */
public final class VaetppRunner extends NetworkRunner {
  public VaetppRunner(Device device, NetworkWeights network) {
    super(device, network);
  }

  @Override
  public double computeLogLikelihood(List<EventSequence> sequences) {
    List<BatchItem> items =
        SequenceChunker.splitAll(sequences, architecture).stream()
            .map(chunk -> new BatchItem(chunk, 0))
            .toList();
    return getReplicas().sumPartitions(items, VaetppRunner::computeLogLikelihood);
  }

  private static double computeLogLikelihood(Replica replica, List<BatchItem> partition) {
    double[] sum = {0};
    replica.runForward(
        partition,
        Stage.LIKELIHOOD,
        pass -> {
          PassLikelihood likelihood = PassLikelihood.read(pass);
          for (int index = 0; index < pass.sequences().size(); index++) {
            sum[0] += likelihood.sumTerms(index);
          }
        });
    return sum[0];
  }

  @Override
  public void evaluateHazards(List<EventSequence> sequences, HazardPlan plan, Observer observer) {
    evaluateMixtures(sequences, plan, this::addPointPrediction, observer);
  }

  private Hazards addPointPrediction(Hazards hazards, float[] headOutputs) {
    if (headOutputs.length == 0) {
      return hazards;
    }
    int typeCount = architecture.typeCount();
    double gap = Math.max(0, headOutputs[typeCount]) * architecture.options().waitUnit();
    return new HazardsWithPrediction(
        hazards,
        new Hazards.PointPrediction(gap, LogSpaceMath.findMaxIndex(headOutputs, 0, typeCount)));
  }

  private record HazardsWithPrediction(Hazards hazards, PointPrediction prediction)
      implements Hazards {
    @Override
    public void computeCumulativeHazards(double wait, double[] byType) {
      hazards.computeCumulativeHazards(wait, byType);
    }

    @Override
    public void computeLogRates(double wait, double[] byType) {
      hazards.computeLogRates(wait, byType);
    }

    @Override
    public NextEventSummary summarizeNextEvent(int typeCount, double reach, double cap) {
      return hazards.summarizeNextEvent(typeCount, reach, cap);
    }

    @Override
    public Optional<PointPrediction> getPointPrediction() {
      return Optional.of(prediction);
    }
  }

  /** The prior's mean probability of each edge, by interval, receiver and sender. */
  public double[] computeEdgeProbabilities(List<EventSequence> sequences) {
    Map<Long, double[]> sumsByShare = new ConcurrentSkipListMap<>();
    List<EventSequence> chunks = SequenceChunker.splitAll(sequences, architecture);
    DatasetConstants constants = architecture.constants();
    int graphSize = constants.typeCount() * constants.typeCount();
    getReplicas()
        .runPartitions(
            IntStream.range(0, chunks.size())
                .mapToObj(index -> new BatchItem(chunks.get(index), index))
                .toList(),
            (replica, partition) -> {
              double[] sums = new double[constants.intervalCount() * graphSize];
              sumsByShare.put(partition.getFirst().key(), sums);
              replica.runForward(
                  partition, Stage.EDGES, pass -> addWeightedEdges(pass, pass.readEdges(), sums));
            });
    double[] means = new double[constants.intervalCount() * graphSize];
    sumsByShare.values().forEach(sums -> ArrayMath.addTo(means, sums));
    double weight = chunks.stream().mapToDouble(EventSequence::weight).sum();
    return Arrays.stream(means).map(sum -> sum / weight).toArray();
  }

  /** See {@link EdgeAblation#measurePass}. */
  public void measureEdgeAblation(
      List<EventSequence> sequences, DoubleToIntFunction blockAt, EdgeAblation.Sink sink) {
    runChunks(sequences, Stage.EDGES, (_, pass) -> EdgeAblation.measurePass(pass, blockAt, sink));
  }

  /** Adds each sequence's edges, times its weight, by interval, receiver and sender. */
  static void addWeightedEdges(ForwardPass pass, float[] edges, double[] sums) {
    DatasetConstants constants = pass.module().architecture.constants();
    int graphSize = constants.typeCount() * constants.typeCount();
    for (int graph = 0; graph < constants.intervalCount() * pass.sequences().size(); graph++) {
      double weight = pass.sequences().get(graph % pass.sequences().size()).weight();
      int offset = graph / pass.sequences().size() * graphSize;
      for (int pair = 0; pair < graphSize; pair++) {
        sums[offset + pair] += weight * edges[graph * graphSize + pair];
      }
    }
  }
}
