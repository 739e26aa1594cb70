package tempograph.io;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * The stream that the output path {@code -} denotes. Only the command line binds one, so in the
 * library {@code -} is an ordinary file name.
 */
public final class StandardOutput {
  public static final Path PATH = Path.of("-");

  private static final ScopedValue<OutputStream> STREAM = ScopedValue.newInstance();

  private StandardOutput() {}

  /** Runs {@code action}, during which this thread's writes to {@link #PATH} go to {@code out}. */
  public static <R> R callWithStream(OutputStream out, Supplier<R> action) {
    return ScopedValue.where(STREAM, out).call(action::get);
  }

  public static boolean isDenotedBy(Path output) {
    return STREAM.isBound() && output.equals(PATH);
  }

  static OutputStream getStream() {
    return STREAM.get();
  }
}
