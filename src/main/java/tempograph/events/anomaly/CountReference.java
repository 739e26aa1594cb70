package tempograph.events.anomaly;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tempograph.events.AnomalyOptions;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.Timeline;
import tempograph.events.model.ModelReader;
import tempograph.events.model.ModelWriter;
import tempograph.parallel.ParallelLoop;

/**
 * How counts vary in normal timelines, apart from their mean rates. It is measured on the training
 * log, because a model need not reproduce that log's clusters, long gaps or periods.
 *
 * @param binCount the number of bins of a {@link RateProfile}
 * @param channels by type or {@link #ALL_TYPES}, of the channels with enough events
 */
public record CountReference(int binCount, SortedMap<Integer, Channel> channels) {
  /** The most events that a reference needs. */
  public static final int SAMPLE_EVENTS = 300_000;

  static final int ALL_TYPES = -1;

  private static final String CHANNELS = "counts.channels";
  private static final String WEIGHTS = "counts.weights";
  private static final String NULL_MODELS = "counts.null_models";

  private static final int MIN_RATE_BINS = 24;
  private static final int MIN_EVENT_COUNT = 20;

  /** With fewer events, a channel is taken to vary at least as a Poisson process. */
  private static final int MIN_EVENTS_FOR_REGULARITY = 100;

  /** A channel is periodic if its Fano factor is below this, at {@link #PERIODIC_EXPOSURE}. */
  private static final double MAX_PERIODIC_FANO_FACTOR = 0.4;

  private static final double PERIODIC_EXPOSURE = 2;

  /** {@code weights} are proportional to the rates in the bins of a window. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Channel(double[] weights, NullModel nullModel) {}

  /** The bins of a window with {@code intervalCount} intervals. */
  public static int countBins(PreprocessingConfig config, int intervalCount) {
    return config.layout() == Layout.EASYTPP
        ? 1
        : intervalCount * Math.ceilDiv(MIN_RATE_BINS, intervalCount);
  }

  /** Incidents in {@code timelines} are left out, by a forward search from a Poisson process. */
  public static CountReference estimate(
      List<Timeline> timelines, int typeCount, double windowLength, int binCount, int threadCount) {
    var index = new ChannelIndex(timelines, typeCount);
    double minScore = index.computeMinScore(AnomalyOptions.DEFAULT.threshold());
    int channelCount = index.getChannelCount();
    // The channel of all types is the last and the largest, so it starts first.
    List<Optional<Channel>> estimates =
        ParallelLoop.mapTasks(
            threadCount,
            channelCount,
            task ->
                estimateChannel(index, channelCount - 1 - task, windowLength, binCount, minScore));
    var channels = new TreeMap<Integer, Channel>();
    for (int channel = 0; channel < channelCount; channel++) {
      int key = channel < typeCount ? channel : ALL_TYPES;
      estimates.get(channelCount - 1 - channel).ifPresent(estimate -> channels.put(key, estimate));
    }
    return new CountReference(binCount, channels);
  }

  private static Optional<Channel> estimateChannel(
      ChannelIndex index, int channel, double windowLength, int binCount, double minScore) {
    int eventCount = index.getEventTimes(channel).length;
    if (eventCount < MIN_EVENT_COUNT) {
      return Optional.empty();
    }
    double minFanoFactor = eventCount < MIN_EVENTS_FOR_REGULARITY ? 1 : 0;
    double[] weights = RateProfile.createConstantWeights(binCount);
    List<CountStream> streams = createStreams(index, channel, weights, windowLength);
    // The phase of a periodic type belongs to each sequence, so it has no common profile.
    if (Dispersion.estimate(streams, minFanoFactor).getFanoFactor(PERIODIC_EXPOSURE)
        >= MAX_PERIODIC_FANO_FACTOR) {
      weights = RateProfile.estimateWeights(index, channel, windowLength, binCount);
      streams = createStreams(index, channel, weights, windowLength);
    }
    var search = new ChannelSearch(channel, streams, minScore);
    var _ = search.findSpans(NullModel.POISSON, windowLength);
    return Optional.of(
        new Channel(weights, NullModel.estimate(search.listNormalStreams(), minFanoFactor)));
  }

  /** At the mean rate of the channel's own events. */
  private static List<CountStream> createStreams(
      ChannelIndex index, int channel, double[] weights, double windowLength) {
    var unitProfile = new RateProfile(weights, windowLength, 1);
    double exposure = 0;
    for (Timeline timeline : index.getTimelines()) {
      exposure += unitProfile.integrate(timeline.end()) - unitProfile.integrate(timeline.start());
    }
    double rate = index.getEventTimes(channel).length / exposure;
    return index.createStreams(channel, new RateProfile(weights, windowLength, rate));
  }

  /** A channel with too few events is a Poisson process at a constant rate. */
  Channel getChannel(int key) {
    return channels.getOrDefault(
        key, new Channel(RateProfile.createConstantWeights(binCount), NullModel.POISSON));
  }

  public void write(ModelWriter writer) {
    int count = channels.size();
    writer.putTensor(CHANNELS, channels.keySet().stream().mapToDouble(key -> key).toArray(), count);
    writer.putTensor(WEIGHTS, concatenate(Channel::weights), count, binCount);
    writer.putTensor(
        NULL_MODELS,
        concatenate(channel -> channel.nullModel.toArray()),
        count,
        NullModel.ARRAY_LENGTH);
  }

  private double[] concatenate(Function<Channel, double[]> row) {
    return channels.values().stream().map(row).flatMapToDouble(Arrays::stream).toArray();
  }

  /** Null if the file has no reference. */
  public static @Nullable CountReference read(ModelReader reader) {
    if (!reader.hasTensor(CHANNELS)) {
      return null;
    }
    int count = reader.getTensorSize(CHANNELS);
    int binCount = reader.getTensorSize(WEIGHTS) / Math.max(count, 1);
    double[] keys = reader.readDoubles(CHANNELS, count);
    DoubleBuffer weights = DoubleBuffer.wrap(reader.readDoubles(WEIGHTS, count, binCount));
    DoubleBuffer nullModels =
        DoubleBuffer.wrap(reader.readDoubles(NULL_MODELS, count, NullModel.ARRAY_LENGTH));
    var channels = new TreeMap<Integer, Channel>();
    for (double key : keys) {
      var row = new double[binCount];
      weights.get(row);
      channels.put((int) key, new Channel(row, NullModel.read(nullModels)));
    }
    return new CountReference(binCount, channels);
  }
}
