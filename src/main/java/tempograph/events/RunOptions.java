package tempograph.events;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.events.train.checkpoint.CheckpointManager;
import tempograph.io.AtomicFileWriter;
import tempograph.io.InputException;
import tempograph.io.StandardOutput;

/**
 * The files of a training run. Start from {@link #to}.
 *
 * @param model where the model is saved. Until then the run keeps its {@link #checkpoint} beside it
 * @param resume whether to resume from the checkpoint, if there is one
 * @param metrics a JSON Lines file that gets a line for each epoch, or null
 */
public record RunOptions(Path model, boolean resume, @Nullable Path metrics) {
  public static RunOptions to(Path model) {
    return new RunOptions(model, false, null);
  }

  public RunOptions withResume(boolean resumes) {
    return new RunOptions(model, resumes, metrics);
  }

  public RunOptions withMetrics(Path file) {
    return new RunOptions(model, resume, file);
  }

  public Path checkpoint() {
    return model.resolveSibling(model.getFileName() + ".checkpoint");
  }

  /** Rejects invalid output files before the log is read. */
  public void check(Collection<Path> inputs) {
    if (resume && StandardOutput.isDenotedBy(model)) {
      throw new InputException(
          "`resume` needs a model file, since standard output has no checkpoint; name a file");
    }
    List<Path> outputs = CheckpointManager.listOutputFiles(this);
    outputs.forEach(output -> AtomicFileWriter.check(output, inputs));
    if (outputs.stream().map(RunOptions::toCanonicalPath).distinct().count() < outputs.size()) {
      throw new InputException(
          "`metrics` " + metrics + " is the model or its checkpoint; choose another name");
    }
  }

  /** The canonical path of {@code file}, which need not exist. */
  private static Path toCanonicalPath(Path file) {
    try {
      return Files.exists(file)
          ? file.toRealPath()
          : file.toAbsolutePath().resolveSibling(".").toRealPath().resolve(file.getFileName());
    } catch (IOException e) {
      throw InputException.unreadable(file, e);
    }
  }
}
