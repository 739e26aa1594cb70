package tempograph.io;

/** Receives a job's progress and notices, on the thread that started the job. */
public interface Progress {
  Progress SILENT = new Progress() {};

  /** Reports an automatic choice, an assumption or skipped input. */
  default void notice(String message) {}

  /** Reports {@code done} of {@code planned} steps. The job may stop early. */
  default void step(long done, long planned) {}
}
