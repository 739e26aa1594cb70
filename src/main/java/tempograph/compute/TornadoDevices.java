package tempograph.compute;

import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tempograph.compute.Devices.Status;

/** The devices of the TornadoVM backend, which is a jar of its own and is usually absent. */
public final class TornadoDevices {
  private static final Pattern NAME_PATTERN = Pattern.compile("tornado(?::(\\d{1,4}))?");

  /** What that jar provides. Each call throws {@link DeviceUnavailableException} with a reason. */
  public interface Provider {
    /** What each device is. There is at least one. */
    List<String> listDescriptions();

    /** The first GPU, or else the first device. */
    int getPreferredOrdinal();

    Device open(int ordinal);
  }

  private TornadoDevices() {}

  static boolean matchesName(String choice) {
    return NAME_PATTERN.matcher(choice).matches();
  }

  static Device open(String choice) {
    Matcher name = NAME_PATTERN.matcher(choice);
    try {
      Provider provider = loadProvider();
      boolean numbered = name.matches() && name.group(1) != null;
      return provider.open(
          numbered ? Integer.parseInt(name.group(1)) : provider.getPreferredOrdinal());
    } catch (DeviceUnavailableException e) {
      throw new DeviceUnavailableException(
          choice + " is not available: " + e.getMessage() + ". Try `device` cpu.");
    }
  }

  static List<Status> listStatuses() {
    try {
      List<String> all = loadProvider().listDescriptions();
      return IntStream.range(0, all.size())
          .mapToObj(ordinal -> new Status("tornado:" + ordinal, true, all.get(ordinal)))
          .toList();
    } catch (DeviceUnavailableException e) {
      return List.of(new Status("tornado", false, String.valueOf(e.getMessage())));
    }
  }

  private static Provider loadProvider() {
    return ServiceLoader.load(Provider.class)
        .findFirst()
        .orElseThrow(() ->
            new DeviceUnavailableException(
                "install TornadoVM 5.2 for JDK 25 and set TORNADOVM_HOME; see"
                    + " docs/tornado.md"));
  }
}
