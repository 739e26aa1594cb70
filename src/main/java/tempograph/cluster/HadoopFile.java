package tempograph.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import tempograph.io.InputException;
import tempograph.io.table.LocalFile;
import tempograph.io.table.TableFile;

/** A file or directory in one of the file systems that Spark is configured for. */
record HadoopFile(
    URI uri, long size, boolean isDirectory, Broadcast<SerializableConfiguration> configuration)
    implements TableFile {
  /** The files and directories that match {@code pattern}, by name. */
  static List<TableFile> expandGlob(
      String pattern, Broadcast<SerializableConfiguration> configuration) {
    FileStatus[] matches;
    try {
      var path = new Path(pattern);
      matches = path.getFileSystem(configuration.value().value()).globStatus(path);
    } catch (IOException | IllegalArgumentException e) {
      throw new InputException(pattern + ": " + e.getMessage(), e);
    }
    // Unlike a shell's, Hadoop's wildcards match markers such as _SUCCESS and hidden files.
    List<FileStatus> visible =
        matches == null
            ? List.of()
            : Arrays.stream(matches)
                .filter(
                    match -> matches.length == 1 || !match.getPath().getName().matches("[._].*"))
                .sorted()
                .toList();
    if (visible.isEmpty()) {
      throw new InputException(pattern + ": no such file");
    }
    return visible.stream().map(status -> of(status, configuration)).toList();
  }

  private static TableFile of(
      FileStatus status, Broadcast<SerializableConfiguration> configuration) {
    URI uri = status.getPath().toUri();
    // Hadoop's local file system hides symbolic links, so their targets could be read twice.
    return uri.getScheme().equals("file")
        ? new LocalFile(java.nio.file.Path.of(uri.getPath()))
        : new HadoopFile(uri, status.getLen(), status.isDirectory(), configuration);
  }

  private FileSystem getFileSystem() throws IOException {
    return FileSystem.get(uri, configuration.value().value());
  }

  @Override
  public java.nio.file.Path path() {
    return java.nio.file.Path.of(new Path(uri).toString());
  }

  @Override
  public long getSize() {
    return size;
  }

  @Override
  public List<TableFile> listChildren() throws IOException {
    return Arrays.stream(getFileSystem().listStatus(new Path(uri)))
        .map(status -> of(status, configuration))
        .toList();
  }

  @Override
  public InputStream openAt(long offset) throws IOException {
    FSDataInputStream in = getFileSystem().open(new Path(uri));
    try {
      in.seek(offset);
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }
}
