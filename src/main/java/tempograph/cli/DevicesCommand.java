package tempograph.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.compute.check.CaseResult;
import tempograph.compute.check.DeviceCheck;
import tempograph.io.JsonBuilder;

@Command(name = "devices", description = "List the devices that are there, or say why not.")
final class DevicesCommand extends Subcommand {
  @Option(
      names = "--check",
      description = "Run every kernel on each device, and compare it with plain loops on the CPU.")
  boolean check;

  private boolean allPassed = true;

  @Override
  public Integer call() {
    var devices = new ArrayList<JsonBuilder>();
    for (Devices.Status status : listSelectedDevices()) {
      printLine(
          "%-10s %s%s",
          status.name(), status.available() ? "" : "not available: ", status.detail());
      devices.add(
          new JsonBuilder()
              .put("name", status.name())
              .put("available", status.available())
              .put("detail", status.detail())
              .put("check", check && status.available() ? checkDevice(status.name()) : null));
    }
    printJson(new JsonBuilder().put("devices", devices));
    return allPassed ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private List<Devices.Status> listSelectedDevices() {
    if (getMain().device.equalsIgnoreCase("auto")) {
      return Devices.survey();
    }
    try (Device device = openUnverifiedDevice(getMain().device)) {
      return List.of(new Devices.Status(device.name(), true, device.description()));
    }
  }

  private JsonBuilder checkDevice(String name) {
    List<CaseResult> results;
    try (Device device = openUnverifiedDevice(name)) {
      results = DeviceCheck.run(device);
    }
    List<CaseResult> failed = results.stream().filter(result -> !result.passed()).toList();
    double maxError = results.stream().mapToDouble(CaseResult::error).max().orElseThrow();
    allPassed &= failed.isEmpty();
    failed.forEach(result -> printLine("           FAILED %s: %s", result.name(), result.detail()));
    printLine(
        "           %d of %d kernel cases passed; largest relative error %.1e",
        results.size() - failed.size(), results.size(), maxError);
    return new JsonBuilder()
        .put("passed", failed.isEmpty())
        .put("cases", results.size())
        .put("largest_error", maxError)
        .put("failed", failed.stream().map(CaseResult::name).toList());
  }
}
