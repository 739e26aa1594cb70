package tempograph.io.table;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.BiFunction;
import tempograph.io.InputException;

/** The lines of a file that start within a range of bytes. Adjacent ranges share no line. */
final class FileRange extends InputStream {
  private final InputStream in;
  private long remainingBytes;

  private FileRange(InputStream in, long byteCount) {
    this.in = in;
    remainingBytes = byteCount;
  }

  /**
   * Opens one of {@code partCount} ranges as a table.
   *
   * @param parser receives the range's name for messages, and its bytes
   */
  static TableReader openTable(
      TableFile file, int index, int partCount, BiFunction<Path, InputStream, TableReader> parser) {
    try {
      long size = file.getSize();
      long start = findLineStart(file, size * index / partCount, size);
      long end = findLineStart(file, size * (index + 1) / partCount, size);
      InputStream in = start == end ? nullInputStream() : file.openAt(start);
      var range = new CountingInputStream(new FileRange(in, end - start), end - start);
      try {
        // Line numbers are relative to the range.
        Path name = index == 0 ? file.path() : Path.of(file.path() + " from byte " + start);
        TableReader table = parser.apply(name, range);
        table.countingStream = range;
        return table;
      } catch (RuntimeException e) {
        range.close();
        throw e;
      }
    } catch (IOException e) {
      throw InputException.unreadable(file.path(), e);
    }
  }

  /** The offset of the first line that starts at or after {@code offset}. */
  private static long findLineStart(TableFile file, long offset, long size) throws IOException {
    if (offset == 0 || offset == size) {
      return offset;
    }
    try (var in = new BufferedInputStream(file.openAt(offset - 1))) {
      long start = offset;
      while (start < size && in.read() != '\n') {
        start++;
      }
      return start;
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (remainingBytes == 0) {
      return -1;
    }
    int count = in.read(buffer, offset, (int) Math.min(length, remainingBytes));
    remainingBytes -= Math.max(count, 0);
    return count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
