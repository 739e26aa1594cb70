package tempograph.events;

/** A number that one of the {@link Trials} gives. All but the first three are of the test part. */
public enum Figure {
  VALIDATION_NLL,
  EPOCHS,
  /** Spent on training. */
  SECONDS,
  NLL,
  /** In NLL, over constant rates. */
  GAIN,
  TIME_RMSE,
  TIME_MAE,
  TYPE_ACCURACY,
  TYPE_ACCURACY_GIVEN_TIME,
  KS,
  HEADS_TIME_RMSE,
  HEADS_TYPE_ACCURACY,
  /** This and {@link #TMAP} need {@link Trials#withHorizon}. */
  OTD,
  TMAP
}
