package tempograph.report;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.io.TextUtils;
import tempograph.series.Graph;
import tempograph.series.SeriesForm;
import tempograph.series.SeriesModel;

/** A series report's network and its coefficients by lag. */
final class SeriesGraphSection {
  private SeriesGraphSection() {}

  static void add(HtmlReportBuilder page, SeriesModel model, String rowName) {
    Graph graph = model.graph();
    List<String> nodes = graph.nodes();
    int lagCount = model.summary().lags();
    var nameIndex = new NameIndex(nodes);
    var crossEdges = new TopEdges(lagCount);
    var selfEdges = new TopEdges(lagCount);
    graph
        .edges()
        .forEach(edge -> {
          int source = nameIndex.getIndex(edge.source());
          int target = nameIndex.getIndex(edge.target());
          // Coefficients in the user's units cannot be compared with one another.
          double effect = edge.coefficient() * graph.noise(source) / graph.noise(target);
          (source == target ? selfEdges : crossEdges)
              .add(
                  edge.lag() - 1,
                  source,
                  target,
                  List.of(effect, edge.coefficient(), edge.probability()));
        });
    List<String> steps =
        IntStream.rangeClosed(1, lagCount)
            .mapToObj(lag -> TextUtils.formatCount(lag, rowName))
            .toList();
    page.putData("nodes", nodes);
    page.putData("steps", steps);
    page.putText("scale", describeForms(model));
    if (crossEdges.getTotalCount() > 0) {
      page.putData("network", crossEdges.toJson());
    }
    if (selfEdges.getTotalCount() > 0) {
      page.putData("own", selfEdges.toJson());
    }
    if (crossEdges.getTotalCount() + selfEdges.getTotalCount() > 0) {
      page.putData("lags", lagCount);
    }
    page.addFinding(
        crossEdges
            .streamEdges()
            .findFirst()
            .map(strongest -> describeEdges(crossEdges.getTotalCount(), strongest, nodes, steps))
            .orElseGet(() -> describeEmptyGraph(nodes.size(), selfEdges.getTotalCount())));
    if (model.hasCommonFactor()) {
      page.addFinding("The series share a common factor. Its effects are not shown as edges.");
    }
    List<String> excluded =
        model.series().stream().filter(name -> !nameIndex.contains(name)).toList();
    if (!excluded.isEmpty()) {
      page.addFinding(
          "Left out of the network, as constant or exactly predictable: %s."
              .formatted(PhraseFormatter.formatNames(excluded)));
    }
  }

  /** Describes the form in which the network models the series. */
  static String describeForms(SeriesModel model) {
    List<String> phrases = model.forms().stream().map(SeriesForm::describe).distinct().toList();
    return switch (phrases.size()) {
      case 0 -> "the values";
      case 1 -> phrases.getFirst();
      default -> "each series' stationary form";
    };
  }

  private static String describeEdges(
      long edgeCount, TopEdges.Edge strongest, List<String> nodes, List<String> steps) {
    return ("The model finds %s between series. %s: a rise in %s tends to be followed by "
            + "a %s in %s, %s later.")
        .formatted(
            TextUtils.formatCount(edgeCount, "edge"),
            PhraseFormatter.getStrongestPrefix(edgeCount),
            PhraseFormatter.quoteName(nodes.get(strongest.source())),
            strongest.getWeight() < 0 ? "fall" : "rise",
            PhraseFormatter.quoteName(nodes.get(strongest.target())),
            steps.get(strongest.step()));
  }

  private static String describeEmptyGraph(int nodeCount, long selfEdgeCount) {
    String finding =
        nodeCount < 2
            ? "There is no network: it takes two series that vary by chance."
            : "The model finds no edge between series: none clearly helps to predict another.";
    return nodeCount == 0 || selfEdgeCount > 0
        ? finding
        : finding + " No series' own past helps either.";
  }
}
