package tempograph.cli.output;

import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The library's messages name an option as the Java API does, in backticks. This gives the command
 * line's spelling, such as {@code --top-types} for {@code `topTypes`}.
 */
public final class OptionNames {
  /** Other text in backticks comes from the user's files, and stays unchanged. */
  private static final Set<String> API_NAMES =
      Set.of(
          """
          at batch clocks columns components consecutive correlation count dateOrder device
          difference epochs exactNames exclude exogenous from grouping heads hidden horizon
          intervals lags level log marks metrics problems quantiles holidays id method missing transform value refit replications resolution resume
          rows samples season seed sequence sequences series skipUnknownTypes sparsity split
          splits storeMarkValues test threshold time timeFormat to topTypes type unit variant window year zone
          learningRate next otdCost tmapDelta tmapHorizon
          """
              .split("\\s"));

  private static final Pattern QUOTED_NAME = Pattern.compile("`(\\w+)`");

  private OptionNames() {}

  public static String replaceWithFlags(String message) {
    return replaceWithFlags(message, flag -> flag);
  }

  /** Also applies {@code formatter} to each flag. */
  public static String replaceWithFlags(String message, UnaryOperator<String> formatter) {
    return QUOTED_NAME
        .matcher(message)
        .replaceAll(match ->
            API_NAMES.contains(match.group(1)) ? formatter.apply(toFlag(match.group(1))) : "$0");
  }

  private static String toFlag(String apiName) {
    return switch (apiName) {
      case "variant" -> "--model";
      case "grouping" -> "--segments";
      default -> "--" + apiName.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    };
  }
}
