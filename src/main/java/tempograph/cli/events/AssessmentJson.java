package tempograph.cli.events;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tempograph.events.Assessment;
import tempograph.events.Assessment.Phase;
import tempograph.events.Assessment.Predictions;
import tempograph.events.Assessment.TypeScore;
import tempograph.events.HorizonScores;
import tempograph.io.JsonBuilder;

/** The JSON keys of an assessment. Non-finite metrics are omitted. */
final class AssessmentJson {
  private AssessmentJson() {}

  static JsonBuilder toJson(Assessment assessment) {
    JsonBuilder json = EventEvaluateCommand.toJson(assessment.evaluation());
    if (assessment.predictions() != null) {
      putPredictions(json, assessment.predictions());
    }
    if (assessment.rescaling() != null) {
      json.put("ks", assessment.rescaling().ks()).put("ks_bound", assessment.rescaling().bound());
    }
    if (!assessment.baselines().isEmpty()) {
      var baselines = new JsonBuilder();
      assessment
          .baselines()
          .forEach((variant, nll) -> baselines.put(variant.name().toLowerCase(Locale.ROOT), nll));
      json.put("baselines", baselines);
    }
    if (!assessment.types().isEmpty()) {
      json.put("types", assessment.types().stream().map(AssessmentJson::toJson).toList());
    }
    if (!assessment.phases().isEmpty()) {
      json.put("rates", assessment.phases().stream().map(AssessmentJson::toJson).toList());
    }
    return json;
  }

  static JsonBuilder toJson(HorizonScores scores) {
    return new JsonBuilder()
        .put("otd", toFiniteOrNull(scores.otd()))
        .put("tmap", toFiniteOrNull(scores.tmap()))
        .put("origins", scores.origins())
        .put("otd_cost", scores.otdCost())
        .put("tmap_delta", scores.tmapDelta())
        .put("tmap_horizon", scores.tmapHorizon());
  }

  static @Nullable Double toFiniteOrNull(double value) {
    return Double.isFinite(value) ? value : null;
  }

  private static void putPredictions(JsonBuilder json, Predictions predictions) {
    json.put("time_rmse", toFiniteOrNull(predictions.timeRmse()))
        .put("time_mae", toFiniteOrNull(predictions.timeMae()))
        .put("type_accuracy", predictions.typeAccuracy())
        .put("type_accuracy_given_time", predictions.typeAccuracyGivenTime());
    if (predictions.heads() != null) {
      json.put(
          "heads",
          new JsonBuilder()
              .put("time_rmse", toFiniteOrNull(predictions.heads().timeRmse()))
              .put("type_accuracy", predictions.heads().typeAccuracy()));
    }
  }

  private static JsonBuilder toJson(TypeScore score) {
    JsonBuilder json =
        new JsonBuilder()
            .put("type", score.type())
            .put("events", score.events())
            .put("expected", toFiniteOrNull(score.expected()))
            .put("nll", toFiniteOrNull(score.nll()))
            .put("poisson_nll", toFiniteOrNull(score.poissonNll()));
    if (score.guesses() != null) {
      json.put("precision", toFiniteOrNull(score.guesses().precision()))
          .put("recall", toFiniteOrNull(score.guesses().recall()))
          .put("time_mae", toFiniteOrNull(score.guesses().timeMae()));
    }
    return json;
  }

  private static JsonBuilder toJson(Phase phase) {
    return new JsonBuilder()
        .put("from", phase.from())
        .put("to", phase.to())
        .put("watched", phase.watched())
        .put("observed", phase.observed())
        .put("expected", phase.expected());
  }
}
