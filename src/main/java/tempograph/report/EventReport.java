package tempograph.report;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.events.AnomalyOptions;
import tempograph.events.Assessment;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Graph;
import tempograph.events.Progress;
import tempograph.events.TrainOptions;
import tempograph.events.Variant;
import tempograph.io.TextUtils;

/**
 * The report on an event model: its graphs, delays, incidents, anomalies, rates, scores, training
 * and calibration.
 */
public final class EventReport {
  private static final int MAX_LISTED_TYPES = 500;

  private EventReport() {}

  /**
   * Of the training log, only the test part is scored. The graph is the one that the model holds;
   * if it holds probabilities alone, its edges are measured on the log. Types that the model lacks
   * are listed as anomalies, and not scored.
   */
  public static Report of(
      EventModel model, EventLog log, String title, Device device, Progress progress) {
    Progress deduplicated = deduplicateNotices(progress);
    EventLog known = model.skipUnknownTypes(log, deduplicated::notice);
    Assessment assessment = model.assess(known, device, deduplicated::notice);
    var page = new HtmlReportBuilder("events", title);
    page.putData("nodes", model.types());
    page.putText(
        "subject",
        "%s of %s. Model: %s. Window: %s."
            .formatted(
                TextUtils.formatCount(log.events(), "event"),
                TextUtils.formatCount(model.types().size(), "type"),
                EventScoresSection.getDisplayName(model.provenance().options().variant()),
                Objects.requireNonNull(model.provenance().options().windows().window())));
    if (model.hasGraph()) {
      boolean stored = model.graph().measured();
      page.putText(
          "source",
          stored
              ? "The edges are those of the training log."
              : "The edges were measured on this log.");
      Graph graph = stored ? model.graph() : model.graphWithProgress(known, device, deduplicated);
      // A Hawkes model ignores the option `clocks`.
      TrainOptions options = model.provenance().options();
      Clocks clocks = options.variant() == Variant.HAWKES ? Clocks.HEARD : options.clocks();
      EventGraphSection.add(page, model.types(), graph.edges(), clocks, model.unit());
      EventDelaysSection.add(page, model.types(), graph.byPair().edges(), model.unit());
      EventIncidentsSection.add(
          page, model.explain(known, device, deduplicated::notice), model.unit());
    } else {
      page.addFinding(
          "This model is a baseline with no graph, so it does not say which events set off which.");
    }
    EventAnomaliesSection.add(
        page, model.findAnomalies(log, AnomalyOptions.DEFAULT, device, deduplicated::notice));
    List<Integer> types = selectListedTypes(page, assessment.types());
    EventRatesSection.add(page, assessment.phases(), types, model.unit());
    EventScoresSection.add(
        page,
        model.provenance().options().variant(),
        assessment,
        types,
        model.unit(),
        model.provenance().curve());
    return page.build();
  }

  /** The ascending indices of the most frequent types. The page says if there are more. */
  static List<Integer> selectListedTypes(
      HtmlReportBuilder page, List<Assessment.TypeScore> scores) {
    if (scores.size() > MAX_LISTED_TYPES) {
      page.putData("typeLimit", true);
      page.putText(
          "typeLimit", "The %d most frequent types are listed.".formatted(MAX_LISTED_TYPES));
    }
    return IntStream.range(0, scores.size())
        .boxed()
        .sorted(Comparator.comparingLong(type -> -scores.get(type).events()))
        .limit(MAX_LISTED_TYPES)
        .sorted()
        .toList();
  }

  /**
   * Scoring, edge measurement and anomaly detection each partition the log into windows, and emit
   * the same notices.
   */
  private static Progress deduplicateNotices(Progress progress) {
    var seenNotices = new HashSet<String>();
    return new Progress() {
      @Override
      public void notice(String message) {
        if (seenNotices.add(message)) {
          progress.notice(message);
        }
      }

      @Override
      public void step(long done, long planned) {
        progress.step(done, planned);
      }
    };
  }
}
