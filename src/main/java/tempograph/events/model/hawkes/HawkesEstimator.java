package tempograph.events.model.hawkes;

import static tempograph.io.TextUtils.formatCount;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Limits;
import tempograph.events.data.WindowedLog;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.PriorData;
import tempograph.events.model.SequenceSubsampler;
import tempograph.events.model.TrainingWorkers;
import tempograph.events.model.hawkes.TargetEstimator.Result;
import tempograph.events.model.hawkes.TriggerKernel.Statistics;
import tempograph.parallel.ParallelLoop;

/**
 * Fits a Hawkes process. The likelihood is a sum over target types, which are fitted independently.
 *
 * @param earlier the fit to continue, or null
 */
public record HawkesEstimator(
    int typeCount,
    double windowLength,
    int intervalCount,
    boolean testsEdges,
    @Nullable EarlierFit earlier) {
  private static final double FALSE_DISCOVERY_RATE = 0.05;

  /** The ratio of the time scales of neighboring decays, in octaves. */
  private static final int OCTAVES_PER_DECAY = 2;

  /** The fastest decay has about the time scale of this quantile of the waits. */
  private static final double SHORT_WAIT_QUANTILE = 0.01;

  /** The number of octaves by which the bins extend below that quantile. */
  private static final int MARGIN_OCTAVE_COUNT = 2;

  /** The sequences, the corpus and its indices, and the local levels. */
  private static final int BYTES_PER_EVENT = 56;

  /** A process, and the size and constant rates of the data that it was fitted to. */
  public record EarlierFit(HawkesProcess process, PriorData data, List<Double> rates) {}

  private record Partition(TimeBasis basis, List<Result> results, int stormCount) {}

  public static HawkesEstimator of(ModelSpec spec, boolean testsEdges) {
    return new HawkesEstimator(
        spec.typeCount(), spec.windowLength(), spec.intervalCount(), testsEdges, null);
  }

  /** An estimator that also counts {@code data}, through the expected counts of {@code process}. */
  public HawkesEstimator withPrior(HawkesProcess process, PriorData data, List<Double> rates) {
    return new HawkesEstimator(
        typeCount,
        windowLength,
        intervalCount,
        testsEdges,
        data.duration() > 0 ? new EarlierFit(process, data, rates) : null);
  }

  /** Fits a sample of at most {@code maxEventCount} events, and samples the prior alike. */
  public HawkesProcess fitSample(List<EventSequence> sequences, long maxEventCount, long seed) {
    double rate = Math.min(1, (double) maxEventCount / (double) WindowedLog.countEvents(sequences));
    HawkesEstimator scaled =
        earlier == null
            ? this
            : withPrior(
                earlier.process,
                new PriorData(earlier.data.typeCount(), rate * earlier.data.duration()),
                earlier.rates);
    return scaled.fit(
        TrainingWorkers.ofLocal(
            SequenceSubsampler.sampleSequences(sequences, maxEventCount, seed),
            ParallelLoop.getThreadLimit()));
  }

  public HawkesProcess fit(TrainingWorkers workers) {
    return fit(workers, _ -> {});
  }

  HawkesProcess fit(TrainingWorkers workers, Consumer<String> notices) {
    List<Partition> partitions = workers.runPartitions(this::fitPartition);
    int stormCount = partitions.getFirst().stormCount;
    if (stormCount > 0 && testsEdges) {
      notices.accept(
          "The fit excludes %s with an event storm".formatted(formatCount(stormCount, "window")));
    }
    List<Result> results =
        partitions.stream()
            .flatMap(partition -> partition.results.stream())
            .sorted(Comparator.comparingInt(Result::target))
            .toList();
    return new HawkesProcess(
        partitions.getFirst().basis,
        results.stream().map(Result::background).toList(),
        controlFalseDiscoveries(
            results.stream().flatMap(result -> result.kernels().stream()).toList()));
  }

  /** Assigns the targets to the partitions round-robin, in descending order of event count. */
  private Partition fitPartition(
      List<EventSequence> allSequences, int partition, int partitionCount, int threadCount) {
    List<EventSequence> sequences = StormFilter.excludeStorms(allSequences, windowLength);
    TimeBasis basis = earlier == null ? selectBasis(sequences) : earlier.process.basis();
    long eventCount = sequences.stream().mapToLong(EventSequence::getEventCount).sum();
    Limits.checkMemory(
        "the log", eventCount * (BYTES_PER_EVENT + 2L * Character.BYTES * basis.decays().length));
    var corpus = new EventCorpus(basis, typeCount, sequences);
    SharedFeatures features =
        ParallelLoop.callWithThreadLimit(threadCount, () -> new SharedFeatures(corpus, testsEdges));
    List<Integer> order =
        IntStream.range(0, typeCount)
            .boxed()
            .sorted(Comparator.comparingInt(type -> -corpus.countEvents(type)))
            .toList();
    KernelIndex earlierKernels = earlier == null ? null : new KernelIndex(earlier.process);
    Queue<SourceScreener> screeners = new ConcurrentLinkedQueue<>();
    IntStream.range(0, threadCount).forEach(_ -> screeners.add(new SourceScreener(corpus)));
    List<Result> results =
        ParallelLoop.mapTasks(
            threadCount,
            Math.ceilDiv(typeCount - partition, partitionCount),
            index -> {
              TargetPrior prior =
                  createPrior(order.get(partition + index * partitionCount), earlierKernels);
              SourceScreener screener = screeners.remove();
              try {
                return new TargetEstimator(features, prior).estimate(screener, testsEdges);
              } finally {
                screeners.add(screener);
              }
            });
    return new Partition(basis, results, allSequences.size() - sequences.size());
  }

  private TargetPrior createPrior(int target, @Nullable KernelIndex kernels) {
    return earlier == null || kernels == null
        ? TargetPrior.ofNone(target)
        : new TargetPrior(
            target,
            earlier.process.backgrounds().get(target),
            List.of(kernels.getIncoming(target)),
            earlier.data,
            earlier.rates);
  }

  /** The time scales are the window length over powers of 2, from a half down to short waits. */
  private TimeBasis selectBasis(List<EventSequence> sequences) {
    int maxOctave = TimeBasis.MAX_OCTAVE_COUNT - MARGIN_OCTAVE_COUNT;
    var counts = new long[maxOctave + 1];
    for (EventSequence sequence : sequences) {
      for (int step = sequence.contextCount(); step < sequence.getEventCount(); step++) {
        counts[Math.clamp(-Math.getExponent(sequence.gap(step) / windowLength), 0, maxOctave)]++;
      }
    }
    double remainder = SHORT_WAIT_QUANTILE * (double) Arrays.stream(counts).sum();
    int octave = maxOctave;
    while (octave > TimeBasis.MIN_OCTAVE_COUNT && (remainder -= (double) counts[octave]) > 0) {
      octave--;
    }
    double[] decays =
        IntStream.rangeClosed(0, (octave - 1) / OCTAVES_PER_DECAY)
            .mapToDouble(decay -> Math.scalb(2 / windowLength, OCTAVES_PER_DECAY * decay))
            .toArray();
    return new TimeBasis(
        windowLength,
        intervalCount,
        decays,
        Math.scalb(windowLength, -octave - MARGIN_OCTAVE_COUNT));
  }

  /** Benjamini-Hochberg over all ordered pairs of types. An earlier fit's discoveries stand. */
  private List<TriggerKernel> controlFalseDiscoveries(List<TriggerKernel> kernels) {
    var pairPValues = new HashMap<Long, Double>();
    for (TriggerKernel kernel : kernels) {
      if (kernel.statistics().significant()) {
        pairPValues.merge(
            (long) kernel.source() * typeCount + kernel.target(),
            kernel.statistics().pValue(),
            Math::min);
      }
    }
    double[] sorted =
        pairPValues.values().stream().mapToDouble(Double::doubleValue).sorted().toArray();
    double step = FALSE_DISCOVERY_RATE / typeCount / (typeCount - 1);
    int rank = sorted.length;
    while (rank > 0 && sorted[rank - 1] > rank * step) {
      rank--;
    }
    Set<Statistics> settled =
        earlier == null
            ? Set.of()
            : earlier.process.kernels().stream()
                .map(TriggerKernel::statistics)
                .collect(Collectors.toSet());
    var controlled = new ArrayList<TriggerKernel>();
    for (TriggerKernel kernel : kernels) {
      Statistics test = kernel.statistics();
      controlled.add(
          test.pValue() > rank * step && !settled.contains(test)
              ? kernel.withStatistics(
                  new Statistics(test.sourceFraction(), test.evidence(), test.pValue(), false))
              : kernel);
    }
    return List.copyOf(controlled);
  }
}
