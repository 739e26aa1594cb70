package tempograph.cli.output;

import java.util.Locale;
import tempograph.events.Progress;

/** Receives a command's notices and progress, for a terminal or for the Python package. */
public interface ProgressListener extends Progress {
  /** Reports the choice of a device, which every run of a command repeats. */
  default void reportDevice(String message) {
    notice(message);
  }

  static String formatEpoch(int done, int planned, double validationNll) {
    return String.format(
        Locale.ROOT, "Epoch %d/%d: validation NLL %.4f", done, planned, validationNll);
  }

  /** Erases the progress bar, before other output. */
  default void clearBar() {}
}
