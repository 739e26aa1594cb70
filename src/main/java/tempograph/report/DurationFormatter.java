package tempograph.report;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import tempograph.events.Unit;
import tempograph.io.TextUtils;

/** Formats durations that are given in {@code modelUnit}, each in a unit that suits its size. */
record DurationFormatter(String modelUnit) {
  /** A display unit, and how many of it make one of the model's. */
  record Scale(String unit, double factor) {}

  /** The largest unit of which {@code duration} has at least two. Plain numbers keep theirs. */
  Scale selectScale(double duration) {
    Optional<Unit> own =
        Arrays.stream(Unit.values()).filter(unit -> getName(unit).equals(modelUnit)).findAny();
    if (own.isEmpty()) {
      return new Scale(PhraseFormatter.formatPluralUnit(modelUnit), 1);
    }
    double seconds = own.get().seconds();
    Unit selected =
        Arrays.stream(Unit.values())
            .filter(unit -> duration * seconds >= 2 * unit.seconds())
            .reduce(Unit.SECONDS, (_, larger) -> larger);
    return new Scale(getName(selected), seconds / selected.seconds());
  }

  String formatDuration(double duration) {
    Scale scale = selectScale(duration);
    String number = TextUtils.formatPlain(duration * scale.factor, 3);
    return number
        + " "
        + (number.equals("1") ? PhraseFormatter.formatSingularUnit(scale.unit) : scale.unit);
  }

  private static String getName(Unit unit) {
    return unit.name().toLowerCase(Locale.ROOT);
  }
}
