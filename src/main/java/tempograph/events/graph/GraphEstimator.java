package tempograph.events.graph;

import java.util.List;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Progress;
import tempograph.events.Unit;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.WindowSpec;
import tempograph.events.data.WindowedLog;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.vaetpp.VaetppRunner;
import tempograph.io.TextUtils;

/** Estimates the graph of a log under a VAETPP model. */
public final class GraphEstimator {
  /** A larger sample would not change the edge statistics. */
  private static final long MAX_EVENT_COUNT = 1_000_000;

  private static final long MAX_EVENT_COUNT_AFTER_TRAINING = 200_000;

  /** A smaller sample has too little power to detect any edge. */
  private static final int MIN_EVENTS_PER_TYPE = 100;

  /** The cost per type of measuring an event, relative to training on it. */
  private static final double COST_PER_TYPE = 0.36;

  /** The cost of measuring relative to that of training, with a minimum of about ten seconds. */
  private static final double RELATIVE_COST_BUDGET = 0.33;

  private static final double MIN_EVENTS_TIMES_CUBED_TYPES = 1e8;
  private static final long SUFFICIENT_EVENT_COUNT = 50_000;
  private static final int MAX_DAY_COUNT = 366;

  private GraphEstimator() {}

  /**
   * A model, and a log in two parts.
   *
   * @param tested the weights for the significance test: {@code fitted}, or an earlier state of it
   * @param heldOut the sequences that {@code tested} was not fitted to
   */
  public record Input(
      ModelComponents fitted,
      ModelComponents tested,
      List<EventSequence> training,
      List<EventSequence> heldOut) {}

  /** The graph that a new model stores. Its statistics may come from a sample, or be omitted. */
  public static GraphEstimate estimateAfterTraining(
      Input input, int epochCount, Device device, Progress progress) {
    int typeCount = input.fitted.types().size();
    double affordable =
        RELATIVE_COST_BUDGET
            * epochCount
            * WindowedLog.countEvents(input.training)
            / (COST_PER_TYPE * typeCount);
    double minEventCount =
        Math.min(SUFFICIENT_EVENT_COUNT, MIN_EVENTS_TIMES_CUBED_TYPES / Math.pow(typeCount, 3));
    return estimateGraph(
        input,
        (long) Math.clamp(affordable, minEventCount, MAX_EVENT_COUNT_AFTER_TRAINING),
        device,
        progress);
  }

  public static GraphEstimate estimateGraph(Input input, Device device, Progress progress) {
    if (WindowedLog.countEvents(input.heldOut) == 0) {
      progress.notice(
          "The model was trained on all events of this log, so no edge can be tested for"
              + " significance");
    }
    return estimateGraph(input, MAX_EVENT_COUNT, device, progress);
  }

  private static GraphEstimate estimateGraph(
      Input input, long maxEventCount, Device device, Progress progress) {
    ModelComponents fitted = input.fitted;
    List<EventSequence> all =
        Stream.concat(input.training.stream(), input.heldOut.stream()).toList();
    NetworkWeights network = (NetworkWeights) fitted.process();
    DatasetConstants constants = network.architecture().constants();
    PreprocessingConfig preprocessing = fitted.preprocessing();
    var whole =
        new EdgeAnalyzer.Log(
            input.training,
            input.heldOut,
            countDays(preprocessing.window()),
            preprocessing.linksWindows());
    EdgeAnalyzer.Log sample = whole.subsample(maxEventCount, preprocessing.seed());
    long events = sample.getEventCount();
    try (var runner = new VaetppRunner(device, network);
        VaetppRunner tester =
            input.tested.equals(fitted)
                ? null
                : new VaetppRunner(device, (NetworkWeights) input.tested.process())) {
      if (events
          < Math.min(whole.getEventCount(), (long) MIN_EVENTS_PER_TYPE * constants.typeCount())) {
        progress.notice(
            "Measuring the edges of so many types takes long; 'events graph MODEL INPUT' does it");
        return new GraphEstimate(
            constants.intervalCount(), runner.computeEdgeProbabilities(all), null);
      }
      progress.notice(formatNotice(events, whole.getEventCount()));
      EdgeAnalyzer.Result result =
          EdgeAnalyzer.run(
              runner,
              tester,
              new EdgeEffects(network, fitted.poisson().rates(), device),
              constants,
              sample,
              all,
              preprocessing.seed(),
              done -> progress.step(done, events));
      return new GraphEstimate(
          constants.intervalCount(), result.probabilities(), result.statistics());
    }
  }

  private static String formatNotice(long measured, long all) {
    return measured == all
        ? "Measuring the edges"
        : "Measuring the edges on a sample of " + TextUtils.formatCount(measured, "event");
  }

  private static int countDays(WindowSpec window) {
    double days = window.length() / Unit.DAYS.seconds();
    return window.calendar() && days == Math.rint(days) && days <= MAX_DAY_COUNT ? (int) days : 1;
  }
}
