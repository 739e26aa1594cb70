package tempograph.io.table;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** A file or directory in any file system. On a cluster, it is sent to the worker that reads it. */
public interface TableFile {
  /** Names the file in messages. Only a {@link LocalFile}'s path can be opened. */
  Path path();

  boolean isDirectory();

  /** The length in bytes; negative for a pipe. */
  long getSize() throws IOException;

  /** The entries of a directory, in any order. */
  List<TableFile> listChildren() throws IOException;

  /** Opens an unbuffered stream that starts at {@code offset}. */
  InputStream openAt(long offset) throws IOException;

  /** A path that is equal for all links to this file. */
  default Path getRealPath() throws IOException {
    return path();
  }
}
