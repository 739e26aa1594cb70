package tempograph.cli.output;

import java.io.PrintStream;
import java.util.Locale;
import java.util.function.LongSupplier;

/** Notices and progress on standard error: a bar on a terminal, and plain lines elsewhere. */
public final class ConsoleProgressListener implements ProgressListener {
  private static final int BAR_WIDTH = 20;
  private static final long REDRAW_NANOS = 100_000_000;
  private static final long LINE_NANOS = 30_000_000_000L;
  private static final String ERASE_LINE = "\r\033[K";

  private final PrintStream err;
  private final boolean isTerminal;
  private final LongSupplier nanoClock;
  private long startNanos;
  private long doneAtStart;
  private long latestDone;
  private long latestPlanned;
  private long lastPrintNanos;
  private String latestEpoch = "";
  private boolean barShown;

  public ConsoleProgressListener(PrintStream err, boolean isTerminal, LongSupplier nanoClock) {
    this.err = err;
    this.isTerminal = isTerminal;
    this.nanoClock = nanoClock;
  }

  @Override
  public void notice(String message) {
    clearBar();
    err.println(OptionNames.replaceWithFlags(message));
  }

  @Override
  public void step(long done, long planned) {
    long now = nanoClock.getAsLong();
    // A resumed run starts in the middle, and a job may follow another.
    if (planned != latestPlanned || done <= latestDone) {
      startNanos = now;
      lastPrintNanos = now;
      doneAtStart = done;
    }
    latestPlanned = planned;
    latestDone = done;
    if (done == doneAtStart || now - lastPrintNanos < (isTerminal ? REDRAW_NANOS : LINE_NANOS)) {
      return;
    }
    lastPrintNanos = now;
    long seconds = Math.round(1e-9 * (now - startNanos) / (done - doneAtStart) * (planned - done));
    String status =
        String.format(Locale.ROOT, "%3d%%, %s left", 100 * done / planned, formatDuration(seconds));
    if (isTerminal) {
      int filled = (int) (BAR_WIDTH * done / planned);
      String bar = "=".repeat(filled) + " ".repeat(BAR_WIDTH - filled);
      err.print(ERASE_LINE + "[" + bar + "] " + status + "  " + latestEpoch);
      err.flush();
      barShown = true;
    } else {
      err.println("Progress: " + status.strip());
    }
  }

  private static String formatDuration(long seconds) {
    long minutes = seconds / 60;
    return minutes < 60
        ? String.format(Locale.ROOT, "%d:%02d", minutes, seconds % 60)
        : String.format(Locale.ROOT, "%d:%02d:%02d", minutes / 60, minutes % 60, seconds % 60);
  }

  @Override
  public void epoch(int done, int planned, double validationNll) {
    latestEpoch = ProgressListener.formatEpoch(done, planned, validationNll);
    if (!isTerminal) {
      lastPrintNanos = nanoClock.getAsLong();
      err.println(latestEpoch);
    }
  }

  @Override
  public void clearBar() {
    if (barShown) {
      err.print(ERASE_LINE);
      err.flush();
      barShown = false;
    }
  }
}
