package tempograph.events;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import tempograph.compute.pool.Shards;
import tempograph.events.data.read.LogReader;
import tempograph.events.distributed.ShardedColumns;
import tempograph.io.InputException;
import tempograph.io.table.TablePart;

/**
 * A log that is sharded over the workers of a cluster, so that no machine needs to hold all of it.
 */
public final class ClusterLog implements AutoCloseable {
  final Cluster cluster;
  final ShardedColumns columns;

  private ClusterLog(Cluster cluster, ShardedColumns columns) {
    this.cluster = cluster;
    this.columns = columns;
  }

  /** Reads a table from a file, directory or pattern that the workers can reach. */
  public static ClusterLog read(
      Cluster cluster, String location, ReadOptions options, Consumer<String> notices) {
    return read(cluster, List.of(location), options, notices);
  }

  /** Reads several locations as one log. */
  public static ClusterLog read(
      Cluster cluster, List<String> locations, ReadOptions options, Consumer<String> notices) {
    String name = LogReader.nameInputs(locations);
    if (locations.contains("-")) {
      throw new InputException("the workers of a cluster cannot read standard input; name a file");
    }
    return read(cluster, name, columns -> cluster.open(locations, columns), options, notices);
  }

  /**
   * Reads any table.
   *
   * @param name for messages
   * @param opener is given the names of the columns, and does as {@link Cluster#open}
   */
  public static ClusterLog read(
      Cluster cluster,
      String name,
      Function<List<String>, Shards<TablePart>> opener,
      ReadOptions options,
      Consumer<String> notices) {
    Shards<TablePart> parts = opener.apply(ShardedColumns.getRequiredColumns(options));
    return new ClusterLog(
        cluster, ShardedColumns.read(name, parts, options, cluster.count(), notices));
  }

  /** The names of the types, sorted. */
  public List<String> types() {
    return columns.types();
  }

  public long events() {
    return columns.rows();
  }

  /** Rows left out for a blank cell, a time outside the range, or a type outside the top ones. */
  public long skippedRows() {
    return columns.skippedRows();
  }

  /** Frees the workers' memory. */
  @Override
  public void close() {
    columns.close();
  }
}
