package tempograph.events.evaluate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Assessment.Phase;
import tempograph.events.Assessment.Predictions;
import tempograph.events.Assessment.Rescaling;
import tempograph.events.Assessment.TypeScore;
import tempograph.events.model.HazardPlan;
import tempograph.events.model.Hazards;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.SparseSession;
import tempograph.events.model.SparseSession.StepScores;
import tempograph.events.model.WindowPeriod;
import tempograph.math.ArrayMath;
import tempograph.math.VectorMath;

/**
 * Scores windows in one pass of a model. Each window has sums of its own, which are added in the
 * order of the list, so no result depends on the timing of threads.
 */
public final class MetricAccumulator {
  /**
   * The metrics to compute in addition to the likelihood and the rescaled times.
   *
   * @param listsSurprisals whether the listener gets the events; if not, its lists are empty
   * @param phaseCount the number of rate bins per window; 0 for none
   */
  public record Plan(
      int typeCount,
      WindowPeriod cycle,
      boolean scoresPredictions,
      boolean listsSurprisals,
      int phaseCount) {}

  /**
   * The surprisal of an event.
   *
   * @param cumulativeHazard the cumulative hazard since the previous event, a unit exponential
   *     under the true model
   * @param logShare the log of its type's share of the total rate at its time
   * @param predictedType the type with the largest share
   * @param combined minus the log of the probability of a time and type that are as surprising
   */
  public record EventSurprisal(
      double nll, double cumulativeHazard, double logShare, int predictedType, double combined) {
    /** {@code shares} are those of all types. */
    static EventSurprisal of(
        double nll, double cumulativeHazard, double logShare, double[] shares) {
      // A type with share p exceeds the sum s of both surprisals with probability min(1, exp(-s) /
      // p).
      double sum = computeTimeSurprisal(cumulativeHazard) - logShare;
      double bound = Math.exp(-sum);
      double tailOverBound = 0;
      for (double share : shares) {
        tailOverBound += share >= bound ? 1 : share / bound;
      }
      double combined = Math.max(sum - Math.log(tailOverBound), 0);
      return new EventSurprisal(
          nll, cumulativeHazard, logShare, ArrayMath.findMaxIndex(shares), combined);
    }

    /** Minus the log of the probability of a wait as far out, on either side. */
    static double computeTimeSurprisal(double cumulativeHazard) {
      double quantile = Math.max(-Math.expm1(-cumulativeHazard), Double.MIN_NORMAL);
      // In the upper tail, the cumulative hazard is the surprisal, and cannot underflow.
      return Math.max(-Math.log(quantile), cumulativeHazard) - Math.log(2);
    }
  }

  /** Receives each window in order, on the calling thread. */
  public interface Listener {
    void onWindowScored(int window, double logLikelihood, List<EventSurprisal> events);
  }

  private static final int MAX_BATCH_WINDOWS = 1024;
  private static final int MAX_BATCH_EVENTS = 1 << 19;

  /** Each window of a batch has sums for every type. */
  private static final int MAX_BATCH_WINDOWS_TIMES_TYPES = 1 << 20;

  /** A prediction reads all types, so a sparse model's are scored on a sample of the events. */
  private static final long MAX_PREDICTIONS_TIMES_TYPES = 1 << 24;

  private static final Listener NO_LISTENER = (_, _, _) -> {};

  private final Plan plan;
  private final Sums sums;
  private final TimeRescalingTest rescalingTest = new TimeRescalingTest();

  private MetricAccumulator(Plan plan) {
    this.plan = plan;
    sums = new Sums();
  }

  public static MetricAccumulator of(
      InferenceSession session, Plan plan, List<ObservedWindow> windows, Listener listener) {
    var accumulator = new MetricAccumulator(plan);
    if (!(session instanceof SparseSession sparse)) {
      accumulator.addTracedWindows(session, windows, 1, listener);
      return accumulator;
    }
    accumulator.addSparseWindows(sparse, windows, plan.listsSurprisals ? NO_LISTENER : listener);
    if (plan.scoresPredictions || plan.listsSurprisals) {
      long eventCount = (long) ArrayMath.sum(accumulator.sums.eventCounts);
      long stride =
          Math.max(Math.ceilDiv(eventCount * plan.typeCount, MAX_PREDICTIONS_TIMES_TYPES), 1);
      var traced =
          new MetricAccumulator(
              new Plan(
                  plan.typeCount, plan.cycle, plan.scoresPredictions, plan.listsSurprisals, 0));
      traced.addTracedWindows(
          session, windows, stride, plan.listsSurprisals ? listener : NO_LISTENER);
      accumulator.sums.predictions.add(traced.sums.predictions);
    }
    return accumulator;
  }

  /** The end of the batch that starts at window {@code from}. */
  private static int findBatchEnd(List<ObservedWindow> windows, int from, int maxWindowCount) {
    int end = from;
    for (long events = 0;
        end < windows.size() && end - from < maxWindowCount && events < MAX_BATCH_EVENTS;
        end++) {
      events += windows.get(end).sequence().getEventCount();
    }
    return end;
  }

  /**
   * Reads the hazards of all types. Predictions are scored for one event in {@code stride}; if that
   * exceeds 1, only they and the surprisals are complete.
   */
  private void addTracedWindows(
      InferenceSession session, List<ObservedWindow> windows, long stride, Listener listener) {
    int maxWindowCount =
        Math.min(MAX_BATCH_WINDOWS, MAX_BATCH_WINDOWS_TIMES_TYPES / plan.typeCount);
    long eventIndex = 0;
    for (int from = 0, end; from < windows.size(); from = end) {
      end = findBatchEnd(windows, from, maxWindowCount);
      var batch = new ArrayList<Window>();
      for (int index = from; index < end; index++) {
        int eventCount = windows.get(index).sequence().countScoredEvents();
        long firstPredicted = Math.floorMod(-eventIndex, stride);
        if (stride == 1 || plan.listsSurprisals || firstPredicted < eventCount) {
          batch.add(new Window(index, windows.get(index), firstPredicted, stride));
        }
        eventIndex += eventCount;
      }
      session.evaluateHazards(
          batch.stream().map(window -> window.sequence).toList(),
          new HazardPlan(plan.cycle, plan.scoresPredictions, this::listExtraWaits),
          (window, step, hazards) -> batch.get(window).scoreStep(step, hazards));
      for (Window window : batch) {
        sums.add(window.windowSums);
        rescalingTest.add(window.beforeEvents, window.afterLast);
        listener.onWindowScored(
            window.index, ArrayMath.sum(window.windowSums.logLikelihoods), window.surprisals);
      }
    }
  }

  /** Computes everything but predictions and surprisals, at no cost per event and type. */
  private void addSparseWindows(
      SparseSession session, List<ObservedWindow> windows, Listener listener) {
    var emptyWindow = new EventSequence(new double[0], new int[0], plan.cycle.length());
    double emptyWindowHazard =
        session.scoreSteps(List.of(emptyWindow)).getFirst().cumulativeHazards()[0];
    List<EventSequence> sequences = windows.stream().map(ObservedWindow::sequence).toList();
    for (int from = 0; from < windows.size(); ) {
      int end = findBatchEnd(windows, from, Integer.MAX_VALUE);
      for (StepScores scores : session.scoreSteps(sequences.subList(from, end))) {
        addStepScores(windows.get(from), scores, emptyWindowHazard);
        double logLikelihood =
            ArrayMath.sum(scores.logRates()) - ArrayMath.sum(scores.cumulativeHazards());
        listener.onWindowScored(from, sequences.get(from).weight() * logLikelihood, List.of());
        from++;
      }
    }
    double[] expectedCounts = session.computeExpectedCounts(sequences, plan.cycle, 1)[0];
    ArrayMath.addTo(sums.expectedCounts, expectedCounts);
    VectorMath.addScaled(-1, expectedCounts, sums.logLikelihoods);
    if (plan.phaseCount > 0) {
      sums.binnedRates.addExpectedCounts(
          session.computeExpectedCounts(sequences, plan.cycle, plan.phaseCount));
    }
  }

  private void addStepScores(ObservedWindow window, StepScores scores, double emptyWindowHazard) {
    EventSequence sequence = window.sequence();
    int first = sequence.contextCount();
    int eventCount = sequence.countScoredEvents();
    sums.observedDuration += sequence.getScoredDuration();
    for (int event = 0; event < eventCount; event++) {
      sums.eventCounts[sequence.types()[first + event]]++;
      sums.logLikelihoods[sequence.types()[first + event]] += scores.logRates()[event];
    }
    for (int step = first; plan.phaseCount > 0 && step < sequence.getStepCount(); step++) {
      sums.binnedRates.addObservation(sequence, step);
    }
    double[] beforeEvents = Arrays.copyOf(scores.cumulativeHazards(), eventCount);
    if (eventCount > 0 && sequence.start(first) == 0 && plan.cycle.restarts()) {
      beforeEvents[0] = window.rescaleFirstEvent(beforeEvents[0], emptyWindowHazard);
    }
    rescalingTest.add(
        beforeEvents, sequence.getEventCount() > 0 ? scores.cumulativeHazards()[eventCount] : 0);
  }

  private double[] listExtraWaits(double start, double gap) {
    double[] waits =
        plan.phaseCount > 0 ? sums.binnedRates.listBoundaryWaits(start, gap) : new double[0];
    if (start == 0 && plan.cycle.restarts()) {
      waits = Arrays.copyOf(waits, waits.length + 1);
      waits[waits.length - 1] = plan.cycle.length();
    }
    return waits;
  }

  public double getNll() {
    return -ArrayMath.sum(sums.logLikelihoods) / ArrayMath.sum(sums.eventCounts);
  }

  public Rescaling getRescaling() {
    return rescalingTest.summarize();
  }

  public @Nullable Predictions getPredictions() {
    return plan.scoresPredictions ? sums.predictions.summarize() : null;
  }

  public List<Phase> getPhases(IntFunction<String> boundaryName, List<Double> countScales) {
    return sums.binnedRates.summarize(boundaryName, countScales);
  }

  /** {@code constantRate} is the type's rate in the Poisson baseline. */
  public TypeScore getTypeScore(int type, String name, double constantRate, double countScale) {
    double events = sums.eventCounts[type];
    double perEvent = events > 0 ? 1 / events : Double.NaN;
    return new TypeScore(
        name,
        (long) events,
        countScale * sums.expectedCounts[type],
        -sums.logLikelihoods[type] * perEvent,
        constantRate * sums.observedDuration * perEvent - Math.log(constantRate),
        plan.scoresPredictions ? sums.predictions.summarize(type) : null);
  }

  private final class Sums {
    final double[] eventCounts = new double[plan.typeCount];
    final double[] expectedCounts = new double[plan.typeCount];
    final double[] logLikelihoods = new double[plan.typeCount];
    final PredictionMetrics predictions = new PredictionMetrics(plan.typeCount);
    final BinnedRates binnedRates = new BinnedRates(plan.phaseCount, plan.typeCount, plan.cycle);
    double observedDuration;

    void add(Sums other) {
      ArrayMath.addTo(eventCounts, other.eventCounts);
      ArrayMath.addTo(expectedCounts, other.expectedCounts);
      ArrayMath.addTo(logLikelihoods, other.logLikelihoods);
      predictions.add(other.predictions);
      binnedRates.add(other.binnedRates);
      observedDuration += other.observedDuration;
    }
  }

  /** Only an empty window has a weight, so events count once each. */
  private final class Window {
    final ObservedWindow observed;
    final EventSequence sequence;
    final Sums windowSums = new Sums();
    final List<EventSurprisal> surprisals = new ArrayList<>();
    final double[] beforeEvents;
    double afterLast;
    private final double[] byType = new double[plan.typeCount];

    final int index;

    /** The scored events whose predictions are scored: this one, and then one in each stride. */
    private final long firstPredicted;

    private final long stride;

    Window(int index, ObservedWindow observed, long firstPredicted, long stride) {
      this.index = index;
      this.firstPredicted = firstPredicted;
      this.stride = stride;
      this.observed = observed;
      sequence = observed.sequence();
      beforeEvents = new double[sequence.countScoredEvents()];
    }

    private boolean isPredicted(int step) {
      return (step - sequence.contextCount()) % stride == firstPredicted;
    }

    void scoreStep(int step, Hazards hazards) {
      double gap = sequence.gap(step);
      if (gap <= 0 || !(plan.listsSurprisals || isPredicted(step))) {
        return;
      }
      hazards.computeCumulativeHazards(gap, byType);
      double cumulativeHazard = ArrayMath.sum(byType);
      windowSums.observedDuration += sequence.weight() * gap;
      for (int type = 0; type < byType.length; type++) {
        windowSums.expectedCounts[type] += sequence.weight() * byType[type];
        windowSums.logLikelihoods[type] -= sequence.weight() * byType[type];
      }
      if (plan.phaseCount > 0) {
        windowSums.binnedRates.add(sequence, step, hazards, byType);
      }
      if (step < sequence.getEventCount()) {
        scoreEvent(step, hazards, cumulativeHazard);
      } else if (step > 0) {
        // Empty windows reach the rescaled times as cumulative hazard before the next event.
        afterLast = cumulativeHazard;
      }
    }

    private void scoreEvent(int step, Hazards hazards, double cumulativeHazard) {
      WindowPeriod cycle = plan.cycle;
      double silence = cumulativeHazard;
      beforeEvents[step - sequence.contextCount()] = cumulativeHazard;
      if (sequence.start(step) == 0 && cycle.restarts()) {
        hazards.computeCumulativeHazards(cycle.length(), byType);
        double emptyWindowHazard = ArrayMath.sum(byType);
        beforeEvents[0] = observed.rescaleFirstEvent(cumulativeHazard, emptyWindowHazard);
        silence = observed.computeHazardSincePreviousEvent(cumulativeHazard, emptyWindowHazard);
      }
      double gap = sequence.gap(step);
      int type = sequence.getNextType(step);
      windowSums.eventCounts[type]++;
      if (!plan.scoresPredictions && !plan.listsSurprisals) {
        windowSums.logLikelihoods[type] += hazards.computeLogRate(type, gap, byType);
        return;
      }
      Hazards.TypeRate rate = hazards.computeShares(type, gap, byType);
      windowSums.logLikelihoods[type] += rate.logRate();
      if (plan.listsSurprisals) {
        surprisals.add(
            EventSurprisal.of(cumulativeHazard - rate.logRate(), silence, rate.logShare(), byType));
      }
      if (plan.scoresPredictions && isPredicted(step)) {
        // If windows restart, only events before the end are scored, so the prediction conditions
        // on that. The end of the last observed window would leak later events, and is not used.
        double horizon = cycle.getMaxWait(sequence.start(step));
        windowSums.predictions.add(hazards, horizon, cycle.length(), gap, type, byType);
      }
    }
  }
}
