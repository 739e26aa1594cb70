package tempograph.io;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Input paths that denote objects in memory, for the duration of one command. The Python package
 * binds its data frames and models this way, so that commands read them as they read files.
 */
public final class MemoryFiles {
  private static final ScopedValue<Map<Path, Object>> CONTENTS = ScopedValue.newInstance();

  private MemoryFiles() {}

  /** Runs {@code action}, during which this thread reads each path of {@code contents} from it. */
  public static <R> R callWithContents(Map<Path, Object> contents, Supplier<R> action) {
    return ScopedValue.where(CONTENTS, contents).call(action::get);
  }

  /** The object that {@code path} denotes, if it has one of this {@code type}. */
  public static <T> Optional<T> findContent(Path path, Class<T> type) {
    return Optional.ofNullable(CONTENTS.orElse(Map.of()).get(path))
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** Opens the {@link MemoryModel} that {@code path} denotes, or else the file. */
  static InputStream openModel(Path path) throws IOException {
    Optional<MemoryModel> model = findContent(path, MemoryModel.class);
    return model.isPresent()
        ? new ByteArrayInputStream(model.get().bytes)
        : Files.newInputStream(path);
  }
}
