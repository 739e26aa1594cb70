package tempograph.events.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.vaetpp.VaetppAttributor;

/** The events that each edge of a VAETPP network triggers or suppresses, and their delays. */
public final class EdgeEffects {
  /**
   * Beyond this multiple of the upper quartile, small shares are mostly the error of old clocks,
   * and would dominate the upper quantiles.
   */
  private static final double TAIL_FACTOR = 4;

  /** There, the weight of a smaller share falls with a further fourth power. */
  private static final double FULL_WEIGHT_SHARE = 0.5;

  /** A smaller share has a negligible weight in a delay distribution, and is not stored. */
  private static final double MIN_DELAY_SHARE = 0.02;

  /** An edge with fewer offspring has no delay distribution. */
  private static final double MIN_DELAY_OFFSPRING = 1;

  /** The range of the minimum effect, relative to the events of the edge's rarer type. */
  private static final double MIN_EFFECT_FROM = 0.01;

  private static final double MIN_EFFECT_TO = 0.05;

  /** Within that range, the effect must account for the evidence at this many nats per event. */
  private static final double MAX_EVIDENCE_PER_EVENT = 10;

  private record Offspring(int edge, double delay, double share, double count) {
    double computeTailWeight() {
      return count * Math.pow(Math.min(1, share / FULL_WEIGHT_SHARE), 4);
    }
  }

  private final Architecture architecture;
  private final DatasetConstants constants;
  private final VaetppAttributor attributor;
  private final Device device;
  private final double[] counts;
  private final Map<Integer, List<Offspring>> samplesByEdge = new HashMap<>();

  /** {@code meanRates} are by type. */
  public EdgeEffects(NetworkWeights network, List<Double> meanRates, Device device) {
    architecture = network.architecture();
    constants = architecture.constants();
    attributor = new VaetppAttributor(network, meanRates);
    this.device = device;
    counts = new double[constants.intervalCount() * constants.typeCount() * constants.typeCount()];
  }

  /** The index of the edge that an event of {@code sender} at {@code time} belongs to. */
  private int getEdgeIndex(int receiver, int sender, double time) {
    int interval = constants.findInterval(constants.getPhase(time) * constants.window());
    return (interval * constants.typeCount() + receiver) * constants.typeCount() + sender;
  }

  void addSequences(List<EventSequence> sequences) {
    // Sums in the order of the sequences do not depend on the threads.
    List<ArrayList<Offspring>> bySequence =
        Stream.generate(ArrayList<Offspring>::new).limit(sequences.size()).toList();
    attributor.computeShares(
        sequences,
        device,
        (index, event, shares) -> {
          EventSequence sequence = sequences.get(index);
          int receiver = sequence.types()[event];
          for (VaetppAttributor.Share share : shares) {
            if (share.sender() != receiver) {
              bySequence
                  .get(index)
                  .add(
                      new Offspring(
                          getEdgeIndex(receiver, share.sender(), share.time()),
                          sequence.times()[event] - share.time(),
                          share.fraction(),
                          share.fraction() * sequence.weight()));
            }
          }
        });
    bySequence.forEach(offspring -> offspring.forEach(this::addOffspring));
  }

  private void addOffspring(Offspring offspring) {
    counts[offspring.edge] += offspring.count;
    if (offspring.share >= MIN_DELAY_SHARE) {
      samplesByEdge.computeIfAbsent(offspring.edge, _ -> new ArrayList<>()).add(offspring);
    }
  }

  double getOffspringCount(int edge) {
    return counts[edge];
  }

  /**
   * The {@code edges} that neither trigger nor suppress events. A network may rely on such an edge
   * from an indirect cause, so that it has evidence.
   *
   * @param evidence by edge, per event of its sender
   * @param eventCounts by interval and type, in {@code sequences}
   */
  BitSet selectNegligible(
      BitSet edges, double[] evidence, double[] eventCounts, List<EventSequence> sequences) {
    var negligible = new BitSet();
    // Own clocks let an edge act only through the receiver's state, which no share measures.
    if (architecture.clocks() != Clocks.OWN) {
      edges.stream()
          .filter(edge -> counts[edge] < getMinEffect(edge, evidence[edge], eventCounts))
          .forEach(negligible::set);
    }
    if (!negligible.isEmpty()) {
      countSuppressedEvents(negligible, sequences)
          .forEach((edge, count) ->
              negligible.set(edge, count < getMinEffect(edge, evidence[edge], eventCounts)));
    }
    return negligible;
  }

  private double getMinEffect(int edge, double evidence, double[] eventCounts) {
    int typeCount = constants.typeCount();
    double senderCount = eventCounts[edge / typeCount / typeCount * typeCount + edge % typeCount];
    double rarerCount = Math.min(senderCount, eventCounts[edge / typeCount]);
    return Math.clamp(
        evidence * senderCount / MAX_EVIDENCE_PER_EVENT,
        MIN_EFFECT_FROM * rarerCount,
        MIN_EFFECT_TO * rarerCount);
  }

  private Map<Integer, Double> countSuppressedEvents(BitSet edges, List<EventSequence> sequences) {
    int typeCount = constants.typeCount();
    List<HashMap<Integer, Double>> bySequence =
        Stream.generate(HashMap<Integer, Double>::new).limit(sequences.size()).toList();
    attributor.computeSuppression(
        sequences,
        edges.stream().map(edge -> edge / typeCount % typeCount).distinct().toArray(),
        device,
        (sequence, receiver, sender, time, count) -> {
          int edge = getEdgeIndex(receiver, sender, time);
          if (edges.get(edge)) {
            bySequence.get(sequence).merge(edge, count, Double::sum);
          }
        });
    var totals = new HashMap<Integer, Double>();
    bySequence.forEach(sums -> sums.forEach((edge, sum) -> totals.merge(edge, sum, Double::sum)));
    return totals;
  }

  SortedMap<Integer, DelayQuantiles> computeDelays() {
    var delays = new TreeMap<Integer, DelayQuantiles>();
    samplesByEdge.forEach((edge, samples) -> {
      if (counts[edge] >= MIN_DELAY_OFFSPRING) {
        delays.put(edge, computeQuantiles(samples));
      }
    });
    return delays;
  }

  private static DelayQuantiles computeQuantiles(List<Offspring> samples) {
    samples.sort(Comparator.comparingDouble(Offspring::delay));
    double tailStart =
        TAIL_FACTOR
            * createQuantileFunction(samples, Offspring::computeTailWeight).applyAsDouble(0.75);
    return DelayQuantiles.tabulate(
        createQuantileFunction(
            samples,
            sample -> sample.delay > tailStart ? sample.computeTailWeight() : sample.count));
  }

  /** {@code samples} must be sorted by delay. */
  private static DoubleUnaryOperator createQuantileFunction(
      List<Offspring> samples, ToDoubleFunction<Offspring> weight) {
    double[] cumulativeWeights = samples.stream().mapToDouble(weight).toArray();
    for (int index = 1; index < samples.size(); index++) {
      cumulativeWeights[index] += cumulativeWeights[index - 1];
    }
    return probability -> {
      int found =
          Arrays.binarySearch(
              cumulativeWeights, probability * cumulativeWeights[samples.size() - 1]);
      return samples.get(found >= 0 ? found : -found - 1).delay;
    };
  }
}
