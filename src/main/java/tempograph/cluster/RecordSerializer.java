package tempograph.cluster;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Serializes values and functions, independently of Spark's configured serializer. Records and
 * paths need not be {@link Serializable}, so the rest of the product stays free of that concern.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // The caller knows the serialized type.
final class RecordSerializer {
  private static final ClassValue<Layout> LAYOUTS =
      new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
          return Layout.of(type);
        }
      };

  private record Layout(List<Method> accessors, Constructor<?> constructor) {
    static Layout of(Class<?> type) {
      List<RecordComponent> components = List.of(type.getRecordComponents());
      List<Method> accessors = components.stream().map(RecordComponent::getAccessor).toList();
      accessors.forEach(accessor -> accessor.setAccessible(true));
      try {
        Constructor<?> constructor =
            type.getDeclaredConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
        constructor.setAccessible(true);
        return new Layout(accessors, constructor);
      } catch (NoSuchMethodException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // It lives only in a stream.
  private record SerializedRecord(Class<?> type, Object[] components) implements Serializable {
    static SerializedRecord of(Record record) {
      List<Method> accessors = LAYOUTS.get(record.getClass()).accessors;
      var components = new Object[accessors.size()];
      try {
        for (int i = 0; i < components.length; i++) {
          components[i] = accessors.get(i).invoke(record);
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
      return new SerializedRecord(record.getClass(), components);
    }

    @Serial
    private Object readResolve() {
      try {
        return LAYOUTS.get(type).constructor.newInstance(components);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private record SerializedPath(String text) implements Serializable {
    @Serial
    private Object readResolve() {
      return Path.of(text);
    }
  }

  private static final class ReplacingOutputStream extends ObjectOutputStream {
    ReplacingOutputStream(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object value) {
      return switch (value) {
        case Serializable _ -> value;
        case Record record -> SerializedRecord.of(record);
        case Path path -> new SerializedPath(path.toString());
        case List<?> view -> new ArrayList<>(view);
        default -> value;
      };
    }
  }

  private RecordSerializer() {}

  static byte[] serialize(Object value) {
    var bytes = new ByteArrayOutputStream();
    try {
      write(value, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static void write(Object value, OutputStream out) throws IOException {
    var stream = new ReplacingOutputStream(out);
    stream.writeObject(value);
    stream.flush();
  }

  /** Only for bytes that a process of the same Spark application serialized. */
  static <T> T deserialize(byte[] bytes) {
    try {
      return read(new ByteArrayInputStream(bytes));
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("unchecked")
  static <T> T read(InputStream in) throws IOException, ClassNotFoundException {
    return (T) new ObjectInputStream(in).readObject();
  }
}
