package tempograph.events.model;

/**
 * The size of the data that a model has learned from, and that a new fit does not receive again.
 *
 * @param typeCount the types that it had; later ones are new
 * @param duration its observed time
 */
public record PriorData(int typeCount, double duration) {
  /** For a fit that receives all the earlier data too. */
  public static final PriorData NONE = new PriorData(0, 0);

  /** The time for which {@code type} was observed. */
  public double getDuration(int type) {
    return type < typeCount ? duration : 0;
  }
}
