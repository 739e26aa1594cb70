package tempograph.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.zip.CRC32;

/**
 * A model file format: tensors and a JSON description, tagged with a name and a version.
 *
 * @param displayName the model's name in error messages
 * @param version the latest version, which {@link #write} uses
 * @param checksumVersion the first version in which every file has a checksum
 */
public record ModelFormat(String name, String displayName, int version, int checksumVersion) {
  private static final String CHECKSUM = "checksum";

  public void write(Path file, JsonBuilder description, Map<String, Tensor> tensors) {
    String model = description.text();
    Map<String, String> metadata =
        Map.of(
            "format",
            name,
            "format_version",
            Integer.toString(version),
            "model",
            model,
            CHECKSUM,
            computeChecksum(model, tensors));
    new Safetensors(metadata, tensors).write(file);
  }

  /**
   * Decodes a file. Another format, a newer version or corrupt data is an {@link InputException}.
   */
  public <T> T read(Path file, BiFunction<Safetensors, JsonReader, T> decoder) {
    Safetensors stored = Safetensors.read(file);
    Map<String, String> metadata = stored.metadata();
    if (!name.equals(metadata.get("format"))) {
      throw new InputException(file + ": not a Tempograph " + displayName);
    }
    try {
      int fileVersion = readVersion(stored);
      if (fileVersion <= version) {
        String model = metadata.getOrDefault("model", "");
        if ((fileVersion >= checksumVersion || metadata.containsKey(CHECKSUM))
            && !computeChecksum(model, stored.tensors()).equals(metadata.get(CHECKSUM))) {
          throw new IllegalArgumentException("its checksum does not match its content");
        }
        return decoder.apply(stored, JsonReader.parse(model));
      }
    } catch (JsonReader.Malformed
        | IllegalArgumentException
        | DateTimeException
        | InputException e) {
      throw new InputException(file + ": the model is damaged: " + e.getMessage(), e);
    }
    throw new InputException(
        file + ": written by a later release of Tempograph; upgrade to read it");
  }

  public static int readVersion(Safetensors stored) {
    return Integer.parseInt(stored.metadata().getOrDefault("format_version", ""));
  }

  /** The CRC-32 of the description and of each tensor's name and bytes, in order of name. */
  private static String computeChecksum(String description, Map<String, Tensor> tensors) {
    var checksum = new CRC32();
    checksum.update(description.getBytes(UTF_8));
    new TreeMap<>(tensors)
        .forEach((tensorName, tensor) -> {
          checksum.update(tensorName.getBytes(UTF_8));
          checksum.update(tensor.bytes);
        });
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }
}
