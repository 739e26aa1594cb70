package tempograph.io.table;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes read. Any thread may query the fraction of the file that they make up. */
final class CountingInputStream extends FilterInputStream {
  private final AtomicLong bytesRead = new AtomicLong();
  private final long totalBytes;

  CountingInputStream(InputStream in, long totalBytes) {
    super(in);
    this.totalBytes = totalBytes;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count = super.read(buffer, offset, length);
    bytesRead.addAndGet(Math.max(count, 0));
    return count;
  }

  double getFractionRead() {
    return Math.min(1, (double) bytesRead.get() / (double) totalBytes);
  }
}
