package tempograph.events;

import java.util.Locale;
import tempograph.events.model.ModelRegistry;
import tempograph.io.InputException;

/** The largest sizes that a model may have. */
public final class Limits {
  /** The event types of a log, and of a Hawkes or Poisson model. */
  public static final int TYPES = 20_000;

  /** The event types of every other model. */
  public static final int NETWORK_TYPES = 256;

  /** With more types than this, the default model is {@link Variant#HAWKES}. */
  public static final int DEFAULT_NETWORK_TYPES = 64;

  public static final int INTERVALS = 64;
  public static final int HIDDEN = 512;
  public static final int COMPONENTS = 256;
  public static final int NEXT_EVENTS = 1000;
  public static final int MARKS = 32;

  /** The garbage collector needs the rest of the heap. */
  private static final double USABLE_SHARE = 0.85;

  private static final long USABLE_HEAP =
      (long) (USABLE_SHARE * (double) Runtime.getRuntime().maxMemory());

  private Limits() {}

  /** Rejects an option's value unless it lies between 1 and {@code most}. */
  public static void check(String option, int value, int most) {
    InputException.checkRange(option, value, 1, most);
  }

  /** Rejects a log that needs more memory than Java has, before the collector starts to thrash. */
  public static void checkMemory(String source, long bytes) {
    if (bytes > USABLE_HEAP) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%s is too large for the %,d MB that Java may use: it needs at least %,d MB.\n"
                  + "Allow more with TEMPOGRAPH_JAVA_OPTS=-Xmx%dg, give a part of the log, or train"
                  + " on Spark",
              source,
              Runtime.getRuntime().maxMemory() >> 20,
              (long) ((double) bytes / USABLE_SHARE) >> 20,
              Math.ceilDiv(2 * bytes, 1L << 30)));
    }
  }

  /** Rejects a log that has too many types for {@code variant}. */
  static void checkTypes(String source, int typeCount, Variant variant) {
    checkTypes(source, typeCount);
    int maxTypeCount = ModelRegistry.getDefinition(variant).getMaxTypeCount();
    if (typeCount > maxTypeCount) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%s has %,d event types, and the limit of the model %s is %,d; choose hawkes, or keep"
                  + " the most frequent with `topTypes` N",
              source,
              typeCount,
              variant.name().toLowerCase(Locale.ROOT),
              maxTypeCount));
    }
  }

  /** Rejects a log that has too many types for any model. */
  public static void checkTypes(String source, int types) {
    if (types > TYPES) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%s has more than %,d event types, which is the limit;"
                  + " keep the most frequent with `topTypes` N, or choose another `type` column",
              source,
              TYPES));
    }
  }
}
