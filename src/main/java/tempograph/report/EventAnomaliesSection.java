package tempograph.report;

import java.util.List;
import java.util.Locale;
import tempograph.events.Anomaly;
import tempograph.io.TextUtils;

/** An event report's bursts, silences and new types. */
final class EventAnomaliesSection {
  private static final int MAX_ROWS = 200;

  private EventAnomaliesSection() {}

  /** {@code anomalies} must be in ranked order. */
  static void add(HtmlReportBuilder page, List<Anomaly> anomalies) {
    if (anomalies.isEmpty()) {
      page.addFinding("The log has no anomaly: no burst, silence or new type stands out.");
      return;
    }
    String count =
        anomalies.size() == 1
            ? "1 anomaly"
            : String.format(Locale.ROOT, "%,d anomalies", anomalies.size());
    page.addFinding(
        "The log has %s. %s: %s."
            .formatted(
                count,
                PhraseFormatter.getStrongestPrefix(anomalies.size()),
                describeAnomaly(anomalies.getFirst())));
    page.putData(
        "anomalies",
        anomalies.stream().limit(MAX_ROWS).map(EventAnomaliesSection::createRow).toList());
    page.putText(
        "anomalies",
        anomalies.size() > MAX_ROWS
            ? "The first %d of %s are listed; the command \"events anomalies\" writes them all."
                .formatted(MAX_ROWS, count)
            : "The most anomalous is first.");
  }

  private static String describeAnomaly(Anomaly anomaly) {
    boolean newType = anomaly.kind() == Anomaly.Kind.NEW_TYPE;
    String noun =
        anomaly.type().isEmpty() ? "event" : PhraseFormatter.quoteName(anomaly.type()) + " event";
    return "%s%s from %s to %s, %s"
        .formatted(
            TextUtils.formatCount(anomaly.observed(), noun),
            anomaly.sequence().isEmpty()
                ? ""
                : " in " + PhraseFormatter.quoteName(anomaly.sequence()),
            anomaly.from(),
            anomaly.to(),
            newType
                ? "a type that the model has never seen"
                : "where the model expected " + TextUtils.formatPlain(anomaly.expected(), 3));
  }

  private static List<Object> createRow(Anomaly anomaly) {
    return List.of(
        switch (anomaly.kind()) {
          case BURST -> "Burst";
          case SILENCE -> "Silence";
          case NEW_TYPE -> "New type";
        },
        anomaly.sequence(),
        anomaly.type().isEmpty() ? "All types" : anomaly.type(),
        anomaly.from(),
        anomaly.to(),
        anomaly.observed(),
        NumberFormatter.round(anomaly.expected(), NumberFormatter.DIGITS),
        NumberFormatter.round(anomaly.pValue(), 2));
  }
}
