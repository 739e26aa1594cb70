package tempograph.report;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.events.Graph;
import tempograph.events.graph.DelayQuantiles;
import tempograph.io.JsonBuilder;

/** An event report's delay distributions, of the pairs with a significant edge. */
final class EventDelaysSection {
  private static final int MAX_PAIRS = 1000;

  private EventDelaysSection() {}

  /** {@code pairs} are the edges of {@link Graph#byPair}. */
  static void add(HtmlReportBuilder page, List<String> types, List<Graph.Edge> pairs, String unit) {
    List<Graph.Edge> ranked =
        pairs.stream()
            .filter(pair -> pair.significant() && !pair.delayQuantiles().isEmpty())
            .sorted(Comparator.comparingDouble(Graph.Edge::strength).reversed())
            .toList();
    if (ranked.isEmpty()) {
      return;
    }
    var durations = new DurationFormatter(unit);
    var nameIndex = new NameIndex(types);
    page.putData(
        "delays",
        new JsonBuilder()
            .put(
                "levels",
                IntStream.range(0, DelayQuantiles.COUNT)
                    .mapToDouble(DelayQuantiles::getProbability)
                    .toArray())
            .put(
                "pairs",
                ranked.stream()
                    .limit(MAX_PAIRS)
                    .map(pair -> createRow(pair, nameIndex, durations))
                    .toList()));
    page.putText(
        "delays",
        ranked.size() > MAX_PAIRS
            ? "The %d strongest pairs are listed; the command \"events graph\" writes them all."
                .formatted(MAX_PAIRS)
            : "The strongest pair is first.");
  }

  private static JsonBuilder createRow(
      Graph.Edge pair, NameIndex nameIndex, DurationFormatter durations) {
    DurationFormatter.Scale scale = durations.selectScale(pair.delay());
    return new JsonBuilder()
        .put("source", nameIndex.getIndex(pair.source()))
        .put("target", nameIndex.getIndex(pair.target()))
        .put("unit", scale.unit())
        .put(
            "quantiles",
            NumberFormatter.mapAndRound(
                pair.delayQuantiles(), delay -> delay * scale.factor(), NumberFormatter.DIGITS))
        .put(
            "labels",
            List.of(
                durations.formatDuration(pair.delay()),
                durations.formatDuration(pair.delayQ05()),
                durations.formatDuration(pair.delayQ95())));
  }
}
