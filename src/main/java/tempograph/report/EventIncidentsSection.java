package tempograph.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import tempograph.events.Explanation;
import tempograph.events.Explanation.Incident;
import tempograph.events.Explanation.TreeNode;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;

/** An event report's largest incidents, as trees. */
final class EventIncidentsSection {
  private static final int MAX_INCIDENTS = 10;

  /** Otherwise one kind of incident, such as a chain of heartbeats, would hide all others. */
  private static final int MAX_INCIDENTS_PER_ROOT_TYPE = 2;

  private static final int MAX_SCANNED_INCIDENTS = 100_000;
  private static final int MAX_TREE_EVENTS = 30;

  private EventIncidentsSection() {}

  static void add(HtmlReportBuilder page, Explanation explanation, String unit) {
    var durations = new DurationFormatter(unit);
    List<Incident> incidents = explanation.incidents();
    var countsByRootType = new HashMap<String, Integer>();
    var rows = new ArrayList<JsonBuilder>();
    int scanCount = Math.min(incidents.size(), MAX_SCANNED_INCIDENTS);
    for (int index = 0; index < scanCount && rows.size() < MAX_INCIDENTS; index++) {
      Incident incident = incidents.get(index);
      if (incident.size() == 1) {
        break;
      }
      if (countsByRootType.merge(incident.type(), 1, Integer::sum) <= MAX_INCIDENTS_PER_ROOT_TYPE) {
        rows.add(createRow(incident, explanation.listTree(index, MAX_TREE_EVENTS), durations));
      }
    }
    if (!rows.isEmpty()) {
      page.putData("incidents", rows);
      page.putText(
          "incidents",
          "The log's %s have %s. These are the largest incidents, at most %d for each type of root."
              .formatted(
                  TextUtils.formatCount(explanation.events().size(), "event"),
                  TextUtils.formatCount(incidents.size(), "root"),
                  MAX_INCIDENTS_PER_ROOT_TYPE));
    }
  }

  private static JsonBuilder createRow(
      Incident incident, List<TreeNode> tree, DurationFormatter durations) {
    String title =
        "%s%s at %s: %s in %s"
            .formatted(
                PhraseFormatter.quoteName(incident.type()),
                incident.sequence().isEmpty()
                    ? ""
                    : " in " + PhraseFormatter.quoteName(incident.sequence()),
                incident.from(),
                TextUtils.formatCount(incident.size(), "event"),
                durations.formatDuration(incident.span()));
    return new JsonBuilder()
        .put("title", title)
        .put("omitted", incident.size() - tree.size())
        .put(
            "events",
            tree.stream()
                .map(node ->
                    List.of(node.depth(), node.event().type(), describeNode(node, durations)))
                .toList());
  }

  private static String describeNode(TreeNode node, DurationFormatter durations) {
    return node.depth() == 0
        ? "root, row " + node.event().row()
        : "%s later, %s likely, row %d"
            .formatted(
                durations.formatDuration(node.delay()),
                NumberFormatter.formatPercent(node.event().parentProbability()),
                node.event().row());
  }
}
