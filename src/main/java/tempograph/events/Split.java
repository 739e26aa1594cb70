package tempograph.events;

/** How windows are shared 60/20/20 among training, validation and test. */
public enum Split {
  /** At random, by the seed. */
  RANDOM,
  /** The earliest windows train, and the latest test. */
  TIME
}
