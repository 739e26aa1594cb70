package tempograph.events.inference;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Embeddings;
import tempograph.events.Embeddings.Embedding;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.TimestampConverter;
import tempograph.events.data.WindowLocation;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.WindowPeriod;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.NetworkRunner;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.io.InputException;

/** Computes the {@link Embeddings} of a log. */
public final class Embedder {
  /** The sum of some states. */
  private static final class StateSum {
    private final double[] sums;
    private long eventCount;

    StateSum(int hiddenSize) {
      sums = new double[hiddenSize];
    }

    /** Adds the mean of {@code rowCount} consecutive states as one event. */
    synchronized void addEvent(float[] states, int firstRow, int rowCount) {
      eventCount++;
      for (int row = firstRow; row < firstRow + rowCount; row++) {
        for (int channel = 0; channel < sums.length; channel++) {
          sums[channel] += states[row * sums.length + channel] / rowCount;
        }
      }
    }

    /** Rounding to a float hides the order in which the threads added. */
    synchronized Embedding toEmbedding(String name) {
      return new Embedding(
          name,
          eventCount,
          Arrays.stream(sums).mapToObj(sum -> (double) (float) (sum / eventCount)).toList());
    }
  }

  private Embedder() {}

  public static Embeddings computeEmbeddings(
      ModelComponents fitted, PreprocessedLog log, Device device) {
    if (!(fitted.process() instanceof NetworkWeights network)) {
      throw new InputException(
          "this model has no hidden state to embed; train a network, such as `variant` vaetpp");
    }
    Architecture architecture = network.architecture();
    Map<String, StateSum> bySequence = new LinkedHashMap<>();
    Map<String, StateSum> byType = new LinkedHashMap<>();
    Function<String, StateSum> createSum = _ -> new StateSum(architecture.hiddenSize());
    List<StateSum> typeSums =
        fitted.types().stream().map(type -> byType.computeIfAbsent(type, createSum)).toList();
    List<EventSequence> sequences =
        log.windows().all().stream().filter(sequence -> sequence.getEventCount() > 0).toList();
    Function<EventSequence, Optional<WindowLocation>> locations = log.locations();
    TimestampConverter converter = TimestampConverter.of(log.config());
    List<StateSum> sequenceSums =
        sequences.stream()
            .map(sequence -> locations.apply(sequence).orElseThrow())
            .map(location ->
                Objects.requireNonNullElseGet(
                    location.name(), () -> converter.formatTime(location, 0)))
            .map(name -> bySequence.computeIfAbsent(name, createSum))
            .toList();
    double windowEnd = getWindowEnd(fitted);
    int nodeCount = architecture.constants().typeCount();
    try (NetworkRunner runner = network.openSession(device)) {
      runner.traceStates(
          sequences,
          (sequence, step, states, slot) -> {
            int type = sequences.get(sequence).getFiredType(step);
            if (type != EventSequence.NO_EVENT && sequences.get(sequence).start(step) < windowEnd) {
              sequenceSums.get(sequence).addEvent(states, slot * nodeCount, nodeCount);
              typeSums
                  .get(type)
                  .addEvent(
                      states, slot * nodeCount + architecture.definition().getNodeIndex(type), 1);
            }
          });
    }
    return new Embeddings(listEmbeddings(bySequence), listEmbeddings(byType));
  }

  /** A linked window ends with the next one's first event, which belongs to that one. */
  private static double getWindowEnd(ModelComponents fitted) {
    WindowPeriod period = fitted.getWindowPeriod();
    return period.carriesHistory() ? period.length() : Double.POSITIVE_INFINITY;
  }

  private static List<Embedding> listEmbeddings(Map<String, StateSum> sums) {
    return sums.entrySet().stream()
        .map(entry -> entry.getValue().toEmbedding(entry.getKey()))
        .filter(embedding -> embedding.events() > 0)
        .toList();
  }
}
