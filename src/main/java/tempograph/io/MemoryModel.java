package tempograph.io;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The bytes of a model file, which are decoded once. See {@link MemoryFiles}. */
public final class MemoryModel {
  final byte[] bytes;
  private final Map<Class<?>, Object> decodedByType = new ConcurrentHashMap<>();

  /** Does not copy {@code bytes}. */
  public MemoryModel(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Applies {@code loader} to {@code path}. If that denotes a memory model, caches the result. */
  public static <T> T load(Path path, Class<T> type, Function<Path, T> loader) {
    return MemoryFiles.findContent(path, MemoryModel.class)
        .map(model -> type.cast(model.decodedByType.computeIfAbsent(type, _ -> loader.apply(path))))
        .orElseGet(() -> loader.apply(path));
  }
}
