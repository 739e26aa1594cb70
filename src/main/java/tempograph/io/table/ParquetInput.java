package tempograph.io.table;

import dev.hardwood.InputFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Random access to a Parquet file that cannot be memory-mapped. Each read opens its own stream. */
record ParquetInput(TableFile file) implements InputFile {
  @Override
  public void open() {
    // No stream is shared, so concurrent reads need no lock.
  }

  @Override
  public ByteBuffer readRange(long offset, int length) throws IOException {
    byte[] bytes = new byte[length];
    try (InputStream in = file.openAt(offset)) {
      if (in.readNBytes(bytes, 0, length) < length) {
        throw new EOFException("the file ends before byte " + (offset + length));
      }
    }
    return ByteBuffer.wrap(bytes);
  }

  @Override
  public long length() throws IOException {
    return file.getSize();
  }

  @Override
  public String name() {
    return file.path().toString();
  }

  @Override
  public void close() {
    // See open.
  }
}
