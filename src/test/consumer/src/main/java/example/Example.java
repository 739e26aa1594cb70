package example;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.LookAhead;
import tempograph.events.Prediction;
import tempograph.events.Progress;
import tempograph.events.TrainOptions;
import tempograph.series.FitOptions;
import tempograph.series.Forecast;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;

/** Trains both models from arrays, and asks each what comes next. */
public final class Example {
  private Example() {}

  public static void main(String[] arguments) {
    try (Device device = Devices.open("cpu", 1, System.err::println)) {
      System.out.println("next event: " + nextEvent(device));
      System.out.println("next flow: " + Math.round(nextFlow(device).mean()));
    }
  }

  /** A reply follows each request within a moment, and the log ends on a request. */
  private static String nextEvent(Device device) {
    var random = new Random(1);
    double[] times = new double[801];
    String[] types = new String[times.length];
    double now = 0;
    for (int event = 0; event < times.length; event++) {
      boolean request = event % 2 == 0;
      now += request ? 5 + 5 * random.nextDouble() : 0.1 + 0.1 * random.nextDouble();
      times[event] = now;
      types[event] = request ? "request" : "reply";
    }
    EventLog log = EventLog.of(times, types);
    TrainOptions options = TrainOptions.DEFAULT.withHidden(8).withEpochs(20);
    EventModel model = EventModel.train(log, options, device, Progress.SILENT).model();
    return model.predict(log, LookAhead.DEFAULT, device, System.err::println).stream()
        .max(Comparator.comparingDouble(Prediction::probability))
        .orElseThrow()
        .type();
  }

  /** The flow is twice the rain of the day before, and the last day's rain is 3. */
  private static Forecast.Point nextFlow(Device device) {
    var random = new Random(2);
    double[][] days = new double[200][2];
    for (int day = 1; day < days.length; day++) {
      days[day][0] = day == days.length - 1 ? 3 : 4 * random.nextDouble();
      days[day][1] = 2 * days[day - 1][0] + 0.1 * random.nextGaussian();
    }
    Panel panel = Panel.of(List.of("rain", "flow"), days);
    FitOptions options = FitOptions.DEFAULT.withLags(1);
    SeriesModel model = SeriesModel.fit(panel, options, device, tempograph.io.Progress.SILENT);
    return model.forecast(1, 0.9, 0).points().stream()
        .filter(point -> point.series().equals("flow"))
        .findFirst()
        .orElseThrow();
  }
}
