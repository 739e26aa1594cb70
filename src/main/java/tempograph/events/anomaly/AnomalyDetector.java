package tempograph.events.anomaly;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.events.Anomaly;
import tempograph.events.Anomaly.Kind;
import tempograph.events.AnomalyOptions;
import tempograph.events.Provenance;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.TimelineLog;
import tempograph.events.data.TimelineLog.TypeRange;
import tempograph.events.data.read.EventTable;
import tempograph.events.inference.SamplingModel;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.poisson.PoissonProcess;
import tempograph.parallel.ParallelLoop;

/** Finds a log's new types, bursts and silences, and ranks them. */
public final class AnomalyDetector {
  /** A lower bound on the fraction of the training log that the mean rates were fitted to. */
  private static final double TRAINING_FRACTION = 0.5;

  private final int typeCount;
  private final PreprocessingConfig config;
  private final int threadCount;
  private final CountForecast forecast;

  /**
   * Without a {@code reference}, simulates the model on {@code device}, for a log of about {@code
   * logEventCount} events. All later work is on the host.
   */
  public AnomalyDetector(
      SamplingModel model,
      Provenance provenance,
      @Nullable CountReference reference,
      long logEventCount,
      long seed,
      Device device,
      Consumer<String> notices) {
    typeCount = model.fitted().types().size();
    config = model.fitted().preprocessing().withFingerprint(provenance.fingerprint());
    threadCount = device.hostThreads();
    PoissonProcess rates = model.fitted().poisson();
    if (reference == null) {
      var simulator = new ReferenceSimulator(model, logEventCount);
      int intervalCount = ModelSpec.resolveIntervalCount(provenance.options(), config);
      reference =
          CountReference.estimate(
              simulator.simulateTimelines(seed, device, notices),
              typeCount,
              config.length(),
              simulator.coversWindow() ? CountReference.countBins(config, intervalCount) : 1,
              threadCount);
    }
    forecast =
        new CountForecast(
            reference,
            rates,
            TRAINING_FRACTION * provenance.events() / rates.getTotalRate(),
            config.length());
  }

  /** The types of {@code events} must be the model's, followed by any new ones. */
  public List<Anomaly> findAnomalies(
      EventTable events, double threshold, Consumer<String> notices) {
    List<String> typeNames = events.types().names();
    var log = new TimelineLog(events, config, notices);
    var anomalies = new ArrayList<Anomaly>();
    log.listTypeRanges(typeCount).stream()
        .sorted(Comparator.comparingInt(TypeRange::eventCount).reversed())
        .forEach(range ->
            anomalies.add(
                new Anomaly(
                    range.sequence(),
                    typeNames.get(range.type()),
                    range.from(),
                    range.to(),
                    Kind.NEW_TYPE,
                    range.eventCount(),
                    0,
                    0)));

    var channels = new ChannelIndex(log.getTimelines(), typeCount);
    double logTestCount = channels.computeMinScore(1);
    findSpans(channels, logTestCount, threshold).stream()
        .sorted(Comparator.comparingDouble(Span::score).reversed())
        .forEach(span ->
            anomalies.add(
                new Anomaly(
                    log.getName(span.timeline()),
                    span.channel() < typeCount ? typeNames.get(span.channel()) : "",
                    log.formatTime(span.timeline(), span.from()),
                    log.formatTime(span.timeline(), span.to()),
                    span.kind(),
                    span.observed(),
                    span.expected(),
                    Math.exp(logTestCount - span.score()))));
    return List.copyOf(anomalies);
  }

  /** A {@code threshold} below the default only filters the result, so it changes no p-value. */
  private List<Span> findSpans(ChannelIndex channels, double logTestCount, double threshold) {
    double minScore =
        logTestCount - Math.log(Math.max(threshold, AnomalyOptions.DEFAULT.threshold()));
    int channelCount = channels.getChannelCount();
    List<List<Span>> spansByChannel =
        ParallelLoop.mapTasks(
            threadCount,
            channelCount,
            task -> {
              // The channel of all types is the last and the largest, so it starts first.
              int channel = channelCount - 1 - task;
              CountForecast.Channel expected = forecast.forecastChannel(channel);
              List<CountStream> streams = channels.createStreams(channel, expected.profile());
              return new ChannelSearch(channel, streams, minScore)
                  .findSpans(expected.nullModel(), forecast.windowLength());
            });
    return SpanMerger.mergeChannels(
        spansByChannel.stream()
            .flatMap(List::stream)
            .filter(span -> span.score() >= logTestCount - Math.log(threshold))
            .toList(),
        typeCount);
  }
}
