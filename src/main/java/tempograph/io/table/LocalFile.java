package tempograph.io.table;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A file, pipe or directory in this machine's file system. */
public record LocalFile(Path path) implements TableFile {
  @Override
  public boolean isDirectory() {
    return Files.isDirectory(path);
  }

  @Override
  public long getSize() throws IOException {
    return Files.isRegularFile(path) ? Files.size(path) : -1;
  }

  @Override
  public List<TableFile> listChildren() throws IOException {
    try (Stream<Path> entries = Files.list(path)) {
      return entries.<TableFile>map(LocalFile::new).toList();
    }
  }

  @Override
  public InputStream openAt(long offset) throws IOException {
    path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
    // Unlike a channel, a FileInputStream can also read a pipe.
    var in = new FileInputStream(path.toFile());
    if (offset > 0) {
      in.getChannel().position(offset);
    }
    return in;
  }

  @Override
  public Path getRealPath() throws IOException {
    return path.toRealPath();
  }
}
