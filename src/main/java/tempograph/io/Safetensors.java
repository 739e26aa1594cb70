package tempograph.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A safetensors file: the header's length, a JSON header, then little-endian tensor bytes. */
public record Safetensors(Map<String, String> metadata, Map<String, Tensor> tensors) {
  private static final String METADATA = "__metadata__";
  private static final int MAX_HEADER_BYTES = 100_000_000;

  public Safetensors {
    metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
    tensors = Collections.unmodifiableMap(new TreeMap<>(tensors));
  }

  /** The tensor of this name; {@link IllegalArgumentException} when there is none. */
  public Tensor tensor(String name) {
    Tensor tensor = tensors.get(name);
    if (tensor == null) {
      throw new IllegalArgumentException("no tensor '" + name + "'");
    }
    return tensor;
  }

  /** As {@link #tensor}, and it must have this shape and no infinity or NaN. */
  public Tensor getFiniteTensor(String name, int... shape) {
    Tensor tensor = tensor(name);
    if (!Arrays.equals(tensor.shape(), shape)) {
      throw new IllegalArgumentException("tensor '" + name + "' has the wrong shape");
    }
    for (double value : tensor.doubles()) {
      if (!Double.isFinite(value)) {
        throw new IllegalArgumentException("tensor '" + name + "' is not finite");
      }
    }
    return tensor;
  }

  /** Whether a file starts with a 64-bit header length below 2^32 and a brace, unlike text. */
  public static boolean isSafetensorsFile(Path file) {
    if (!Files.isRegularFile(file)) {
      return MemoryFiles.findContent(file, MemoryModel.class).isPresent();
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(Long.BYTES + 1);
      return start.length > Long.BYTES
          && ByteBuffer.wrap(start).getInt(4) == 0
          && start[Long.BYTES] == '{';
    } catch (IOException e) {
      throw InputException.unreadable(file, e);
    }
  }

  public static Safetensors read(Path file) {
    try (var in = new DataInputStream(MemoryFiles.openModel(file))) {
      long headerBytes = Long.reverseBytes(in.readLong());
      if (headerBytes < 2 || headerBytes > MAX_HEADER_BYTES) {
        throw new InputException(file + ": not a model file (it has no safetensors header)");
      }
      var header = new byte[(int) headerBytes];
      in.readFully(header);
      return decode(JsonReader.parse(new String(header, UTF_8)), in.readAllBytes());
    } catch (IOException e) {
      throw InputException.unreadable(file, e);
    } catch (JsonReader.Malformed | IllegalArgumentException | ArithmeticException e) {
      throw new InputException(file + ": damaged, or not a model file: " + e.getMessage(), e);
    }
  }

  private static Safetensors decode(JsonReader header, byte[] data) throws EOFException {
    var metadata = new TreeMap<String, String>();
    var tensors = new TreeMap<String, Tensor>();
    for (String name : header.keys()) {
      JsonReader entry = header.getObject(name);
      if (name.equals(METADATA)) {
        entry.keys().forEach(key -> metadata.put(key, entry.getString(key)));
        continue;
      }
      int[] offsets = getNonNegativeInts(entry, "data_offsets");
      if (offsets.length != 2 || offsets[0] > offsets[1]) {
        throw new IllegalArgumentException("tensor '" + name + "' has no valid offsets");
      }
      if (offsets[1] > data.length) {
        throw new EOFException();
      }
      Tensor.Type type =
          switch (entry.getString("dtype")) {
            case "U8" -> Tensor.Type.U8;
            case "F32" -> Tensor.Type.F32;
            case "F64" -> Tensor.Type.F64;
            default -> throw new IllegalArgumentException("'" + name + "' is not U8, F32 or F64");
          };
      byte[] bytes = Arrays.copyOfRange(data, offsets[0], offsets[1]);
      tensors.put(name, new Tensor(type, getNonNegativeInts(entry, "shape"), bytes));
    }
    return new Safetensors(metadata, tensors);
  }

  private static int[] getNonNegativeInts(JsonReader entry, String key) {
    List<Integer> counts = entry.getList(key, Integer.class);
    if (counts.stream().anyMatch(count -> count < 0)) {
      throw new IllegalArgumentException("'" + key + "' is negative");
    }
    return counts.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Writes the file atomically. Equal contents give equal bytes. */
  public void write(Path file) {
    AtomicFileWriter.write(file, this::encode);
  }

  private void encode(OutputStream out) throws IOException {
    // F64 tensors come first and the header is padded, so that every tensor is aligned.
    List<String> names =
        tensors.keySet().stream()
            .sorted(Comparator.comparingInt(name -> -tensor(name).type.bytes))
            .toList();
    var header = new LinkedHashMap<String, Object>();
    header.put(METADATA, metadata);
    long offset = 0;
    for (String name : names) {
      Tensor tensor = tensor(name);
      var entry = new LinkedHashMap<String, Object>();
      entry.put("dtype", tensor.type.name());
      entry.put("shape", tensor.shape());
      entry.put("data_offsets", new long[] {offset, offset + tensor.bytes.length});
      header.put(name, entry);
      offset += tensor.bytes.length;
    }
    byte[] json = JsonReader.format(header).getBytes(UTF_8);
    int padding = Math.floorMod(-json.length, Long.BYTES);
    ByteBuffer length = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    out.write(length.putLong((long) json.length + padding).array());
    out.write(json);
    out.write(" ".repeat(padding).getBytes(UTF_8));
    for (String name : names) {
      out.write(tensor(name).bytes);
    }
  }
}
