package tempograph.events.data;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tempograph.events.Unit;

/**
 * The parameters that convert a log to sequences. They are fitted to the training log and saved
 * with the model, so that other logs are preprocessed identically.
 *
 * @param unit of the sequences' times; null for numeric times without a unit
 * @param clock the local time that windows follow
 * @param marks the encoders of the mark columns
 * @param seed of the dequantization noise
 */
public record PreprocessingConfig(
    Layout layout,
    WindowSpec window,
    @Nullable Unit unit,
    LogClock clock,
    TimeQuantization quantization,
    long seed,
    MarkEncoderSet marks,
    Continuity continuity) {
  public PreprocessingConfig(
      Layout layout,
      WindowSpec window,
      @Nullable Unit unit,
      LogClock clock,
      TimeQuantization quantization,
      long seed) {
    this(layout, window, unit, clock, quantization, seed, MarkEncoderSet.NONE, Continuity.NONE);
  }

  /** How events are grouped into sequences. */
  public enum Layout {
    /** One sequence per window of a continuous log. */
    WINDOWS,
    /** One sequence per value of the sequence column, with times relative to the window's start. */
    RELATIVE,
    /**
     * One sequence per EasyTPP record or sequence name, conditioned on its first event and ending
     * at its last.
     */
    EASYTPP
  }

  /** The window's length in the unit of the sequences. */
  public double length() {
    return window.length() / getUnitSize();
  }

  public String unitName() {
    return unit == null ? "input" : unit.name().toLowerCase(Locale.ROOT);
  }

  /**
   * Formats the start of interval {@code boundary}, in a window of {@code intervalCount} intervals.
   */
  public String formatBoundary(int boundary, int intervalCount) {
    return window.formatOffset(window.length() * boundary / intervalCount, getUnitSize());
  }

  /** For a trained model: exact times are dequantized only in the log with this fingerprint. */
  public PreprocessingConfig withFingerprint(long fingerprint) {
    var boundQuantization =
        new TimeQuantization(
            quantization.resolution(),
            quantization.sliver(),
            quantization.roundingShares(),
            fingerprint);
    return new PreprocessingConfig(
        layout, window, unit, clock, boundQuantization, seed, marks, continuity);
  }

  public double getUnitSize() {
    return window.calendar() && unit != null ? unit.seconds() : 1;
  }

  /** This configuration for times relative to the window's start, without a time zone. */
  PreprocessingConfig withRelativeWindow(WindowSpec relativeWindow) {
    return new PreprocessingConfig(
        Layout.RELATIVE, relativeWindow, unit, LogClock.UTC, quantization, seed, marks, continuity);
  }

  PreprocessingConfig withClock(LogClock other) {
    return new PreprocessingConfig(
        layout, window, unit, other, quantization, seed, marks, continuity);
  }

  PreprocessingConfig withWindow(WindowSpec other) {
    return new PreprocessingConfig(
        layout, other, unit, clock, quantization, seed, marks, continuity);
  }

  public PreprocessingConfig withMarks(MarkEncoderSet fitted) {
    return new PreprocessingConfig(
        layout, window, unit, clock, quantization, seed, fitted, continuity);
  }

  public PreprocessingConfig withContinuity(Continuity other) {
    return new PreprocessingConfig(layout, window, unit, clock, quantization, seed, marks, other);
  }

  /** Whether a log's windows are joined by {@link WindowLinker}. */
  public boolean linksWindows() {
    return layout == Layout.WINDOWS && continuity.carriesHistory();
  }
}
