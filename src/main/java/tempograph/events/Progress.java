package tempograph.events;

import java.util.function.Consumer;

/** Receives the progress of training. It is called on the training thread. */
public interface Progress extends tempograph.io.Progress {
  Progress SILENT = new Progress() {};

  /** A listener that receives only the notices. */
  static Progress ofNotices(Consumer<String> notices) {
    return new Progress() {
      @Override
      public void notice(String message) {
        notices.accept(message);
      }
    };
  }

  default void epoch(int done, int planned, double validationNll) {}
}
