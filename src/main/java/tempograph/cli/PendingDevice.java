package tempograph.cli;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;

/** A command's device. A GPU named by {@code --device} starts while the command reads its input. */
public final class PendingDevice implements AutoCloseable {
  private final Subcommand command;
  private @Nullable CompletableFuture<Device> opening;

  public PendingDevice(Subcommand command) {
    this.command = command;
    if (command.getMain().device.toLowerCase(Locale.ROOT).startsWith("cuda")) {
      opening =
          CompletableFuture.supplyAsync(
              command::openDevice, task -> Thread.ofPlatform().daemon().start(task));
    }
  }

  /** Waits until the device is open. It is closed with this object. */
  public Device awaitDevice() {
    if (opening == null) {
      opening = CompletableFuture.completedFuture(command.openDevice());
    }
    try {
      return opening.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  @Override
  public void close() {
    // A failure to open is reported by awaitDevice, and must not hide an error in the input.
    Device device = opening == null ? null : opening.exceptionally(_ -> null).join();
    if (device != null) {
      device.close();
    }
  }
}
