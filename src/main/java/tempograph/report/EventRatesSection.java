package tempograph.report;

import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import tempograph.events.Assessment.Phase;
import tempograph.io.JsonBuilder;

/** An event report's observed and expected rates across the window. */
final class EventRatesSection {
  private EventRatesSection() {}

  /** {@code types} are the indices of those to show. */
  static void add(HtmlReportBuilder page, List<Phase> phases, List<Integer> types, String unit) {
    page.putData(
        "timeAxis",
        PhraseFormatter.isTimeOfDay(phases.getFirst().from())
            ? "Time"
            : "Time since the window began (%s)".formatted(PhraseFormatter.formatPluralUnit(unit)));
    page.putData(
        "rates",
        new JsonBuilder()
            .put("unit", PhraseFormatter.formatSingularUnit(unit))
            .put("from", phases.getFirst().from())
            .put("to", phases.getLast().to())
            .put(
                "spans",
                phases.stream()
                    .map(phase -> PhraseFormatter.formatInterval(phase.from(), phase.to()))
                    .toList())
            .put("types", types)
            .put("observed", computeRates(phases, types, Phase::observed))
            .put("expected", computeRates(phases, types, Phase::expected)));
  }

  /** By phase: of all types together, and then of each. */
  private static List<double[]> computeRates(
      List<Phase> phases, List<Integer> types, Function<Phase, List<Double>> counts) {
    double[] total =
        computeRate(
            phases, phase -> counts.apply(phase).stream().mapToDouble(count -> count).sum());
    Stream<double[]> byType =
        types.stream().map(type -> computeRate(phases, phase -> counts.apply(phase).get(type)));
    return Stream.concat(Stream.of(total), byType).toList();
  }

  /** NaN in a phase that the log does not cover. */
  private static double[] computeRate(List<Phase> phases, ToDoubleFunction<Phase> count) {
    return NumberFormatter.mapAndRound(
        phases, phase -> count.applyAsDouble(phase) / phase.watched(), NumberFormatter.DIGITS);
  }
}
