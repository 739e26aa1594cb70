package tempograph.series.ensemble;

import java.util.Set;

/** The ridge members. They differ in assumptions that no test settles on a short table. */
enum MemberSpec {
  REVERTING(
      Scale.SELECTED, Option.PROFILE, Option.MEAN_REVERSION, Option.INTERCEPT, Option.NETWORK),
  DRIFTING(
      Scale.SELECTED,
      Option.PROFILE,
      Option.SEASONAL_LAGS,
      Option.INTERCEPT,
      Option.RECENT_WEIGHTS,
      Option.NETWORK),
  LOG_REVERTING(
      Scale.SHIFTED_LOG,
      Option.PROFILE,
      Option.SEASONAL_LAGS,
      Option.MEAN_REVERSION,
      Option.INTERCEPT,
      Option.ROBUST),
  LOG_RECENT(
      Scale.SHIFTED_LOG,
      Option.PROFILE,
      Option.SEASONAL_LAGS,
      Option.RECENT_WEIGHTS,
      Option.ROBUST,
      Option.NETWORK),
  LOG_DIFFERENCED(
      Scale.SHIFTED_LOG, Option.PROFILE, Option.SEASONAL_LAGS, Option.ROBUST, Option.NETWORK),
  ADDITIVE(Scale.ORIGINAL, Option.PROFILE, Option.SEASONAL_LAGS, Option.ROBUST),
  SEASONAL_LAGS(Scale.ORIGINAL, Option.SEASONAL_LAGS, Option.ROBUST, Option.NETWORK);

  /** The power transform of each series. */
  enum Scale {
    SELECTED,
    SHIFTED_LOG,
    ORIGINAL
  }

  enum Option {
    /** Subtracts the seasonal profiles. */
    PROFILE,
    SEASONAL_LAGS,
    /** Adds the level as a feature. */
    MEAN_REVERSION,
    /** Adds a constant, which is a drift unless the level is a feature. */
    INTERCEPT,
    /** Discounts old rows, and rows that follow large differences. */
    RECENT_WEIGHTS,
    /** Lowers the threshold of the Huber weights. */
    ROBUST,
    /** Explains the residuals by features of other series, with a spike-and-slab prior. */
    NETWORK
  }

  final Scale scale;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<Option> options;

  MemberSpec(Scale scale, Option... options) {
    this.scale = scale;
    this.options = Set.of(options);
  }

  boolean has(Option option) {
    return options.contains(option);
  }
}
