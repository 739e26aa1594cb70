package tempograph.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tempograph.events.Assessment;
import tempograph.events.Assessment.Predictions;
import tempograph.events.Assessment.Rescaling;
import tempograph.events.Assessment.TypeScore;
import tempograph.events.Evaluation;
import tempograph.events.Variant;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;

/** An event report's scores, training curve and calibration, and their findings. */
final class EventScoresSection {
  /** Scores are compared by their differences, which may be small. */
  private static final int DIGITS = 7;

  /** In nats per event; a smaller gain may be sampling noise. */
  private static final double TIE_TOLERANCE = 0.02;

  /** A Kolmogorov-Smirnov distance up to this value is reported as calibrated. */
  private static final double MAX_CALIBRATION_ERROR = 0.05;

  private EventScoresSection() {}

  static String getDisplayName(Variant variant) {
    return switch (variant) {
      case VAETPP -> "VAETPP";
      case STATIC -> "static VAETPP";
      case LOGNORMMIX -> "LogNormMix";
      case FULLYNN -> "FullyNN";
      case THP -> "THP";
      case RMTPP -> "RMTPP";
      case EXPONENTIAL -> "exponential";
      case HAWKES -> "Hawkes process";
      case POISSON -> "constant rates";
    };
  }

  /**
   * {@code assessment} must contain every metric. {@code types} are the indices of those to list.
   */
  static void add(
      HtmlReportBuilder page,
      Variant modelVariant,
      Assessment assessment,
      List<Integer> types,
      String unit,
      List<Double> curve) {
    Evaluation score = assessment.evaluation();
    Rescaling rescaling = Objects.requireNonNull(assessment.rescaling());
    Predictions predictions = Objects.requireNonNull(assessment.predictions());
    String size =
        TextUtils.formatCount(score.events(), "event")
            + " in "
            + TextUtils.formatCount(score.sequences(), "window");
    String scored =
        score.testPart()
            ? "The model was trained on this log, so only its test part is scored: "
                + size
                + " that training did not use."
            : "The whole log is scored: "
                + size
                + (score.trainingEvents() > 0
                    ? ". The model was trained on them, so the scores flatter it."
                    : ".");
    page.putText(
        "scored",
        score.testPart() ? "Only the test part counts here." : "The whole log counts here.");
    Map<Variant, Double> baselines = new LinkedHashMap<>(assessment.baselines());
    baselines.remove(modelVariant);
    Double hawkesNll = baselines.get(Variant.HAWKES);
    baselines.put(Variant.POISSON, score.poissonNll());
    page.addFinding(
        describeGains(score.gain(), hawkesNll == null ? null : hawkesNll - score.nll()));
    page.addFinding(describeCalibration(rescaling));
    page.addFinding(scored);

    var models = new ArrayList<List<Object>>();
    models.add(createRow("this model", score.nll(), score.poissonNll()));
    baselines.forEach(
        (variant, nll) -> models.add(createRow(getDisplayName(variant), nll, score.poissonNll())));
    page.putData(
        "scores",
        new JsonBuilder()
            .put("models", models)
            .put(
                "types",
                types.stream()
                    .map(type -> createRow(type, assessment.types().get(type)))
                    .toList()));
    page.putText(
        "guesses",
        ("The model's first guess of the next type is right %s of the time, and its "
                + "guess of the wait is off by %s %s on average. The NLL depends on that unit, "
                + "and the gain does not.")
            .formatted(
                NumberFormatter.formatPercent(predictions.typeAccuracy()),
                TextUtils.formatPlain(predictions.timeMae(), 2),
                PhraseFormatter.formatPluralUnit(unit)));
    if (curve.size() > 1) {
      page.putData("curve", NumberFormatter.mapAndRound(curve, nll -> nll, DIGITS));
      page.putText(
          "curve",
          "The validation part is held out of training, and differs from the part that is scored."
              + " The best weights are kept.");
    }
    page.putData(
        "waits",
        rescaling.points().stream()
            .map(point ->
                NumberFormatter.roundAll(
                    NumberFormatter.DIGITS, point.expected(), point.observed()))
            .toList());
    page.putData(
        "reliability",
        predictions.reliability().stream()
            .map(bin ->
                NumberFormatter.roundAll(
                    DIGITS, bin.predicted(), bin.observed(), (double) bin.cases()))
            .toList());
  }

  private static List<Object> createRow(String model, double nll, double poissonNll) {
    return List.of(
        model, NumberFormatter.round(nll, DIGITS), NumberFormatter.round(poissonNll - nll, DIGITS));
  }

  private static double[] createRow(int index, TypeScore type) {
    return NumberFormatter.roundAll(
        DIGITS,
        index,
        (double) type.events(),
        type.expected(),
        type.nll(),
        type.poissonNll() - type.nll());
  }

  /** From the gains over constant rates and, if one was fitted, over a Hawkes process. */
  static String describeGains(double gain, @Nullable Double gainOverHawkes) {
    var text =
        new StringBuilder("The model predicts events " + describeGain(gain) + " constant rates do");
    if (gain > TIE_TOLERANCE) {
      text.append(
          ": it finds each %s times as likely".formatted(TextUtils.formatPlain(Math.exp(gain), 3)));
    }
    if (gainOverHawkes != null) {
      text.append(
          ". It does %s a Hawkes process, the classic model of events that set off others"
              .formatted(describeGain(gainOverHawkes)));
      if (gainOverHawkes < -TIE_TOLERANCE) {
        text.append(", so it has missed some of what is in the log");
      }
    }
    return text + ".";
  }

  private static String describeGain(double gain) {
    return Math.abs(gain) <= TIE_TOLERANCE
        ? "about as well as"
        : gain > 0 ? "better than" : "worse than";
  }

  static String describeCalibration(Rescaling rescaling) {
    double distance = rescaling.ks();
    String verdict =
        distance <= MAX_CALIBRATION_ERROR
            ? "are about right"
            : distance <= rescaling.bound()
                ? "cannot be judged on so few events"
                : "should be read with care";
    return ("Its chances for when the next event comes %s: they are off by up to %s "
            + "percentage points.")
        .formatted(verdict, TextUtils.formatPlain(100 * distance, 2));
  }
}
