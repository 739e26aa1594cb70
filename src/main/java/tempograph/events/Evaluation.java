package tempograph.events;

import java.util.Locale;
import java.util.function.Consumer;

/**
 * A model's score on a log, in which each event is predicted from the earlier ones alone.
 *
 * @param testPart whether the log has events that the model was trained on, and they were left out
 * @param sequences the windows scored, empty ones included
 * @param nll minus the log-likelihood of times and types per event, in the model's unit
 * @param poissonNll the same for constant rates, fitted on the model's training part
 * @param trainingEvents the scored events that the model was trained on; 0 in a held-out score
 */
public record Evaluation(
    boolean testPart,
    long sequences,
    long events,
    double nll,
    double poissonNll,
    long trainingEvents) {
  /** A smaller loss, in nats per event, is a tie. */
  private static final double TIE_TOLERANCE = 0.005;

  /** How many nats per event the model does better than constant rates. */
  public double gain() {
    return poissonNll - nll;
  }

  public boolean isWorseThanConstantRates() {
    return gain() < -TIE_TOLERANCE;
  }

  void reportIfWorseThanConstantRates(Consumer<String> notices) {
    if (isWorseThanConstantRates()) {
      notices.accept(
          String.format(
              Locale.ROOT,
              "The model predicts these events worse than constant rates do, by %.3f nats per"
                  + " event: it has learned too little, or the process has changed",
              -gain()));
    }
  }
}
