package tempograph.io;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * An error in the user's files or options. The message names the cause and the remedy, with option
 * names in backticks.
 */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InputException(String message) {
    super(message);
  }

  public InputException(String message, Throwable cause) {
    super(message, cause);
  }

  public static InputException at(Path file, long line, String message) {
    return new InputException("%s, line %d: %s".formatted(file, line, message));
  }

  /** Throws unless {@code value} is in the closed range from {@code least} to {@code most}. */
  public static void checkRange(String option, long value, int least, int most) {
    if (value < least || value > most) {
      String range =
          most == Integer.MAX_VALUE ? "at least " + least : "from " + least + " to " + most;
      throw new InputException("%s must be %s, not %s".formatted(option, range, value));
    }
  }

  public static InputException unreadable(Path file, IOException cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "no such file";
          case AccessDeniedException _ -> "no permission to read it";
          case EOFException _ -> "the file is cut short";
          default -> cause.getMessage();
        };
    return new InputException(file + ": " + reason, cause);
  }
}
