package tempograph.events.inference;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.kernel.inference.NextEventDistribution;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.ConditionalHazards;
import tempograph.events.model.Hazards;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.WindowPeriod;

/** The next event after each history, which may come in a later window. */
public final class NextEventPredictor {
  /** A wait's median, and its 5 % and 95 % quantiles. One that is never reached is infinite. */
  public record Waits(double median, double low, double high) {
    static Waits of(ArrivalTimeDistribution arrival, double probability) {
      return new Waits(
          arrival.getQuantile(0.5 * probability),
          arrival.getQuantile(0.05 * probability),
          arrival.getQuantile(0.95 * probability));
    }

    Waits map(DoubleUnaryOperator mapping) {
      return new Waits(
          mapping.applyAsDouble(median), mapping.applyAsDouble(low), mapping.applyAsDouble(high));
    }
  }

  /** The probability that the next event is of one type, and the wait for it if it is. */
  public record Next(double probability, Waits waits) {}

  private NextEventPredictor() {}

  /** For each origin, the next event by type. The probabilities sum to 1. */
  public static List<List<Next>> predictNextEvents(
      InferenceSession session, int typeCount, WindowPeriod cycle, List<ForecastOrigin> origins) {
    List<ForecastOrigin> traced =
        Stream.concat(
                origins.stream(),
                cycle.restarts() ? Stream.of(ForecastOrigin.WINDOW_START) : Stream.empty())
            .toList();
    var distributions = new WindowDistribution[traced.size()];
    session.traceHazards(
        traced.stream().map(ForecastOrigin::history).toList(),
        (index, step, hazards) -> {
          ForecastOrigin origin = traced.get(index);
          EventSequence history = origin.history();
          if (step == history.getEventCount()) {
            Hazards conditional =
                ConditionalHazards.conditionOnNoEvent(
                    origin.now() - history.start(step), hazards, typeCount);
            distributions[index] =
                WindowDistribution.of(conditional, typeCount, cycle.getMaxWait(origin.now()));
          }
        });
    WindowDistribution later =
        cycle.restarts() ? distributions[origins.size()] : WindowDistribution.never(typeCount);
    return IntStream.range(0, origins.size())
        .mapToObj(index -> combine(distributions[index], later, cycle, origins.get(index).now()))
        .toList();
  }

  private static List<Next> combine(
      WindowDistribution present, WindowDistribution later, WindowPeriod cycle, double now) {
    var arrivals = new ArrayList<ArrivalTimeDistribution>();
    for (int type = 0; type < present.byType.size(); type++) {
      arrivals.add(
          new ArrivalTimeDistribution(
              present.byType.get(type),
              present.survival,
              later.byType.get(type),
              later.probability,
              cycle.getWaitUntilRestart(now),
              cycle.length()));
    }
    // Below 1 only if the model allows that no event ever comes.
    double total = arrivals.stream().mapToDouble(ArrivalTimeDistribution::getProbability).sum();
    if (Double.isNaN(total)) {
      throw new IllegalStateException("The model gave a rate that is not a number");
    }
    return arrivals.stream()
        .map(arrival ->
            new Next(
                total > 0 ? arrival.getProbability() / total : 0,
                Waits.of(arrival, arrival.getProbability())))
        .toList();
  }

  /** The next event within one window. */
  private record WindowDistribution(
      List<PiecewiseLinearFunction> byType, double probability, double survival) {
    static WindowDistribution of(Hazards hazards, int typeCount, double horizon) {
      NextEventDistribution next = NextEventDistribution.integrateFine(hazards, typeCount, horizon);
      double[] waits = next.getCellEnds();
      List<PiecewiseLinearFunction> curves =
          IntStream.range(0, typeCount)
              .mapToObj(
                  type -> new PiecewiseLinearFunction(waits, next.getCumulativeProbabilities(type)))
              .toList();
      return new WindowDistribution(curves, next.getEventProbability(), next.getSurvival());
    }

    static WindowDistribution never(int typeCount) {
      return new WindowDistribution(
          Collections.nCopies(typeCount, PiecewiseLinearFunction.NONE), 0, 1);
    }
  }
}
