package tempograph.events;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;
import tempograph.events.KnownProcess.Event;

/** Continuous logs without anomalies. Times are in hours, and a device has about 2 events each. */
enum SyntheticProcess {
  POISSON {
    @Override
    void simulateDevice(DeviceLog log) {
      log.addPoisson(1.5, time -> log.add(time, "a"));
      log.addPoisson(0.5, time -> log.add(time, "b"));
      log.addPoisson(0.02, time -> log.add(time, "c"));
    }
  },
  /** Type a excites itself within minutes, and type b over hours. */
  HAWKES {
    @Override
    void simulateDevice(DeviceLog log) {
      log.addPoisson(0.4, time -> log.addCluster(time, "a", 0.7, 0.05));
      log.addPoisson(0.3, time -> log.addCluster(time, "b", 0.5, 3));
    }
  },
  /** One event in 20 starts a cluster of about 6. */
  RARE_CLUSTERS {
    @Override
    void simulateDevice(DeviceLog log) {
      log.addPoisson(0.5, time -> log.add(time, "b"));
      log.addPoisson(1, time -> log.add(time, "a"));
      log.addPoisson(
          0.05,
          time -> {
            do {
              log.add(time + 0.1 * log.random.nextExponential(), "a");
            } while (log.random.nextDouble() < 5.0 / 6);
          });
    }
  },
  LOG_NORMAL_GAPS {
    @Override
    void simulateDevice(DeviceLog log) {
      log.addRenewal(() -> Math.exp(log.random.nextGaussian(-1, 1.5)), time -> log.add(time, "a"));
      log.addRenewal(() -> Math.exp(log.random.nextGaussian(0, 0.6)), time -> log.add(time, "b"));
    }
  },
  /** Type a is periodic, type b too with a loss of 5 %, and type c follows each b. */
  HEARTBEATS {
    @Override
    void simulateDevice(DeviceLog log) {
      log.addRenewal(() -> log.random.nextGaussian(1, 0.01), time -> log.add(time, "a"));
      log.addRenewal(
          () -> log.random.nextGaussian(2, 0.01),
          time -> {
            if (log.random.nextDouble() > 0.05) {
              log.add(time, "b");
              log.add(time + 0.1 * log.random.nextExponential(), "c");
            }
          });
    }
  },
  /** The rate at noon is 9 times that at midnight. */
  DAILY_CYCLE {
    @Override
    void simulateDevice(DeviceLog log) {
      log.addPoisson(
          4,
          time -> {
            if (log.random.nextDouble() < 0.5 - 0.4 * Math.cos(2 * Math.PI * time / DAY)) {
              log.add(time, log.random.nextBoolean() ? "a" : "b");
            }
          });
    }
  },
  /** Each device has its own log-normal level. */
  UNEQUAL_DEVICES {
    @Override
    void simulateDevice(DeviceLog log) {
      double level = Math.exp(log.random.nextGaussian(-0.5, 1));
      log.addPoisson(1.5 * level, time -> log.add(time, "a"));
      log.addPoisson(0.5 * level, time -> log.add(time, "b"));
    }
  };

  static final int DAY = 24;

  abstract void simulateDevice(DeviceLog log);

  List<Event> simulate(int deviceCount, int dayCount, long seed) {
    var random = new Random(new SplittableRandom(seed).nextLong());
    var events = new ArrayList<Event>();
    for (int device = 0; device < deviceCount; device++) {
      simulateDevice(new DeviceLog(events, device, dayCount * DAY, random));
    }
    return events;
  }

  /** Processes start 5 days before time 0, so that they are close to stationary by then. */
  record DeviceLog(List<Event> events, int device, double end, Random random) {
    void add(double time, String type) {
      if (time > 0 && time < end) {
        events.add(new Event(device, time, type));
      }
    }

    void addRenewal(DoubleSupplier gaps, DoubleConsumer onEvent) {
      for (double time = -DAY * (5 + random.nextDouble()); time < end; time += gaps.getAsDouble()) {
        onEvent.accept(time);
      }
    }

    void addPoisson(double rate, DoubleConsumer onEvent) {
      addRenewal(() -> random.nextExponential() / rate, onEvent);
    }

    void addCluster(double time, String type, double branchingRatio, double meanDelay) {
      add(time, type);
      for (double sum = random.nextExponential();
          sum < branchingRatio;
          sum += random.nextExponential()) {
        addCluster(time + meanDelay * random.nextExponential(), type, branchingRatio, meanDelay);
      }
    }
  }
}
