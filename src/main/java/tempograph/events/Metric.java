package tempograph.events;

/** A part of an {@link Assessment}. */
public enum Metric {
  /** The likelihood, which is always given. */
  NLL,
  /** The time-rescaling check. */
  KS,
  /** The predictions of each event's time and type, which cost the most. */
  PREDICTIONS,
  /** Observed and expected events across the window. */
  RATES,
  /** The likelihood of the simpler models that were fitted beside this one. */
  BASELINES
}
