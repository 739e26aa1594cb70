package tempograph.events.train;

/** What a network's run of epochs starts from, and how its result is chosen. */
public enum TrainingPhase {
  /** From random weights. The best epoch on the validation part is kept. */
  INITIAL,
  /** From trained weights, at a lower rate. It stops sooner once validation stops improving. */
  UPDATE,
  /** From trained weights, at a lower rate and without validation. The last epoch is kept. */
  REFIT;

  private static final double REFIT_EPOCH_FRACTION = 0.12;

  /** The epochs of a refit that follows a run of {@code epochCount}. */
  public static int countRefitEpochs(int epochCount) {
    return Math.max(1, (int) Math.ceil(REFIT_EPOCH_FRACTION * epochCount));
  }
}
