package tempograph.events.train.checkpoint;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.Progress;
import tempograph.events.RunOptions;
import tempograph.events.train.Checkpointer;
import tempograph.events.train.EpochMetrics;
import tempograph.events.train.TrainingState;
import tempograph.io.AtomicFileWriter;
import tempograph.io.StandardOutput;

/**
 * Writes a run's checkpoint and metrics. It keeps a recent state in memory, and writes it
 * periodically, on failure and on shutdown, so that a signal never waits for a step.
 */
public final class CheckpointManager implements Checkpointer, AutoCloseable {
  /** The key of the training data in a run's identity. */
  public static final String LOG_KEY = "log";

  private static final long SECOND_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long MAX_WRITE_INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();

  /** The write interval is the elapsed time divided by this, between a second and a minute. */
  private static final int ELAPSED_TIME_DIVISOR = 20;

  /** The write interval is at least this multiple of the duration of a write. */
  private static final int WRITE_DURATION_FACTOR = 100;

  private final RunOptions run;
  private final CheckpointFile file;

  /** False if the model goes to standard output, which has no sibling path for a checkpoint. */
  private final boolean keepsCheckpoint;

  private final Progress progress;
  private final Optional<TrainingState> resumed;
  private final Thread shutdownHook = new Thread(this::saveOnShutdown, "tempograph-checkpoint");
  private final long startNanos = System.nanoTime();
  private long lastStateNanos = startNanos;
  private long nextWriteNanos = startNanos + SECOND_NANOS;
  private @Nullable TrainingState latest;
  private boolean unsaved;
  private boolean ended;

  public CheckpointManager(RunOptions run, Map<String, String> identity, Progress progress) {
    this.run = run;
    this.progress = progress;
    file = new CheckpointFile(run.checkpoint(), identity);
    keepsCheckpoint = !StandardOutput.isDenotedBy(run.model());
    if (keepsCheckpoint && !run.resume() && Files.exists(run.checkpoint())) {
      backUpCheckpoint();
    }
    resumed =
        run.resume() && Files.exists(run.checkpoint())
            ? Optional.of(file.read())
            : Optional.empty();
    listOutputFiles(run).forEach(AtomicFileWriter::removeTemporaryFiles);
    List<EpochMetrics> epochs = resumed.map(TrainingState::epochs).orElse(List.of());
    if (run.metrics() != null) {
      // The file may be ahead of the checkpoint, or end in a partial line.
      AtomicFileWriter.write(run.metrics(), out -> out.write(formatMetrics(epochs)));
    }
    if (run.resume()) {
      progress.notice(
          resumed
              .map(state ->
                  "Resuming after step %,d, from %s".formatted(state.stepCount(), file.file()))
              .orElse("There is no " + file.file() + " yet, so the run starts afresh"));
    }
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /** Keeps the checkpoint of a long run if --resume was omitted by mistake. */
  private void backUpCheckpoint() {
    try {
      Files.move(run.checkpoint(), getBackupFile(run), StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new UncheckedIOException(
          getBackupFile(run) + " could not be written: " + e.getMessage(), e);
    }
    progress.notice(
        "Starting afresh. An unfinished run was moved to %s; rename it back and give `resume` to go on with it"
            .formatted(getBackupFile(run)));
  }

  /** Where a run that does not resume moves an existing checkpoint. */
  private static Path getBackupFile(RunOptions run) {
    return run.model().resolveSibling(run.checkpoint().getFileName() + ".old");
  }

  /** Every file that {@code run} may write. */
  public static List<Path> listOutputFiles(RunOptions run) {
    return (StandardOutput.isDenotedBy(run.model())
            ? Stream.of(run.model(), run.metrics())
            : Stream.of(run.model(), run.checkpoint(), getBackupFile(run), run.metrics()))
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public void recordEpoch(EpochMetrics epoch) {
    if (run.metrics() != null) {
      AtomicFileWriter.append(run.metrics(), formatMetrics(List.of(epoch)));
    }
  }

  private static byte[] formatMetrics(List<EpochMetrics> epochs) {
    var text = new StringBuilder();
    epochs.forEach(epoch -> text.append(CheckpointFile.encodeEpoch(epoch).text()).append('\n'));
    return text.toString().getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public Optional<TrainingState> getResumedState() {
    return resumed;
  }

  @Override
  public boolean isStateDue() {
    return System.nanoTime() - lastStateNanos >= SECOND_NANOS;
  }

  @Override
  public synchronized void recordState(TrainingState state) {
    if (!keepsCheckpoint) {
      return;
    }
    // A resumed run's first state is the one in the file.
    unsaved = latest != null || resumed.isEmpty();
    latest = state;
    lastStateNanos = System.nanoTime();
    if (!ended && lastStateNanos - nextWriteNanos >= 0) {
      writeUnsavedState();
      long now = System.nanoTime();
      long intervalNanos =
          Math.clamp(
              (now - startNanos) / ELAPSED_TIME_DIVISOR, SECOND_NANOS, MAX_WRITE_INTERVAL_NANOS);
      nextWriteNanos =
          lastStateNanos + Math.max(intervalNanos, WRITE_DURATION_FACTOR * (now - lastStateNanos));
    }
  }

  /** Saves the model, and only then removes the checkpoint. */
  public synchronized void finishRun(Runnable saveModel) {
    if (ended) {
      throw new CancellationException("The process is ending");
    }
    saveModel.run();
    ended = true;
    try {
      if (keepsCheckpoint) {
        Files.deleteIfExists(file.file());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(file.file() + " could not be removed: " + e.getMessage(), e);
    }
  }

  private void writeUnsavedState() {
    // An interrupt would close the file under the write.
    boolean interrupted = Thread.interrupted();
    try {
      if (unsaved && latest != null) {
        unsaved = false;
        file.write(latest);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized void saveOnShutdown() {
    if (!ended && latest != null) {
      try {
        writeUnsavedState();
        progress.notice(
            "Saved step %,d in %s; `resume` goes on from there"
                .formatted(latest.stepCount(), file.file()));
      } catch (UncheckedIOException e) {
        progress.notice("error: " + e.getMessage());
      }
    }
    ended = true;
  }

  /** Saves the state of a failed run, if it completed at least one step. */
  @Override
  public synchronized void close() {
    try {
      if (!ended && latest != null && latest.stepCount() > 0) {
        writeUnsavedState();
      }
    } finally {
      ended = true;
      try {
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
      } catch (IllegalStateException _) {
        // The JVM is already shutting down.
      }
    }
  }
}
