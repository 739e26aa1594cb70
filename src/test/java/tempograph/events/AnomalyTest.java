package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.Anomaly.Kind;
import tempograph.events.KnownProcess.Event;

class AnomalyTest {
  private static final Device CPU = Devices.open("cpu", 2, _ -> {});
  private static final TrainOptions OPTIONS =
      TrainOptions.DEFAULT
          .withWindows(WindowOptions.DEFAULT.withWindow("24"))
          .withVariant(Variant.POISSON);
  private static final Map<SyntheticProcess, EventModel> MODELS = new ConcurrentHashMap<>();

  private static EventModel trainModel(List<Event> events, TrainOptions options) {
    return EventModel.train(KnownProcess.log(events), options, CPU, Progress.SILENT).model();
  }

  private static EventModel getModel(SyntheticProcess process) {
    return MODELS.computeIfAbsent(process, _ -> trainModel(process.simulate(8, 10, -1), OPTIONS));
  }

  private static List<Anomaly> findAnomalies(EventModel model, List<Event> events) {
    return model.findAnomalies(KnownProcess.log(events), AnomalyOptions.DEFAULT, CPU, _ -> {});
  }

  private static void addBurst(
      List<Event> events, int device, String type, int count, double from) {
    new Random(device)
        .doubles(count, from, from + 1)
        .forEach(time -> events.add(new Event(device, time, type)));
  }

  /** Constant rates are the wrong model for all but the first kind. */
  @ParameterizedTest
  @EnumSource
  void atMostOneCleanLogInTwentyHasAnAnomaly(SyntheticProcess process) {
    for (int dayCount : new int[] {2, 10}) {
      assertThat(IntStream.range(0, 40))
          .filteredOn(seed ->
              !findAnomalies(getModel(process), process.simulate(4, dayCount, seed)).isEmpty())
          .hasSizeLessThanOrEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POISSON", "HAWKES", "DAILY_CYCLE"})
  void eachIncidentIsOneRowUnderItsTypeOrDevice(SyntheticProcess process) {
    List<Event> events = process.simulate(6, 10, 100);
    addBurst(events, 0, "b", 150, 82);
    events.removeIf(event -> event.sequence() == 1 && event.time() > 120);
    List<Anomaly> anomalies = findAnomalies(getModel(process), events);
    assertThat(anomalies)
        .extracting(Anomaly::sequence, Anomaly::type, Anomaly::kind)
        .containsExactlyInAnyOrder(tuple("0", "b", Kind.BURST), tuple("1", "", Kind.SILENCE));
    assertThat(anomalies).extracting(Anomaly::pValue).isSorted();
    Anomaly burst =
        anomalies.stream().filter(each -> each.kind() == Kind.BURST).findAny().orElseThrow();
    // The daily cycle has a rate of 1.7 at that hour, and the other processes less.
    assertThat(burst.expected()).as("not raised by the burst's own excitation").isLessThan(3);
    double from = Double.parseDouble(burst.from()) - 1e-9;
    double to = Double.parseDouble(burst.to()) + 1e-9;
    assertThat(events)
        .filteredOn(event -> event.sequence() == 0 && event.type().equals("b"))
        .filteredOn(event -> event.time() >= from && event.time() <= to)
        .hasSize((int) burst.observed())
        .hasSizeBetween(145, 155);

    Collections.shuffle(events, new Random(0));
    try (Device oneThread = Devices.open("cpu", 1, _ -> {})) {
      assertThat(
              getModel(process)
                  .findAnomalies(
                      KnownProcess.log(events), AnomalyOptions.DEFAULT, oneThread, _ -> {}))
          .isEqualTo(anomalies);
    }
  }

  @Test
  void slowChangesOfTheRateDoNotHideABurst() {
    var random = new Random(0);
    var events = new ArrayList<Event>();
    for (int hour = 0; hour < 2400; hour += 6) {
      long count = Math.round(18 * Math.exp(0.4 * random.nextGaussian()));
      // Thinning makes the counts random.
      random
          .doubles(4 * count, hour, hour + 6)
          .filter(_ -> random.nextInt(4) == 0)
          .forEach(time -> events.add(new Event(0, time, "a")));
    }
    EventModel model = trainModel(events, OPTIONS);
    assertThat(findAnomalies(model, events)).isEmpty();

    addBurst(events, 0, "a", 40, 1000);
    assertThat(findAnomalies(model, events))
        .extracting(Anomaly::kind, anomaly -> Math.round(Double.parseDouble(anomaly.from())))
        .containsExactly(tuple(Kind.BURST, 1000L));
  }

  @Test
  void anOutageOfMostDevicesDoesNotMaskItself() {
    List<Event> events = SyntheticProcess.POISSON.simulate(20, 4, 0);
    events.removeIf(event -> event.sequence() > 0 && event.time() > 40 && event.time() < 60);
    assertThat(findAnomalies(getModel(SyntheticProcess.POISSON), events))
        .hasSize(19)
        .allMatch(anomaly -> anomaly.kind() == Kind.SILENCE && anomaly.observed() == 0);
  }

  @Test
  void aHugeBurstHidesNoOtherAndMakesNoSilence() {
    List<Event> events = SyntheticProcess.POISSON.simulate(2, 10, 0);
    addBurst(events, 0, "b", 20_000, 30);
    addBurst(events, 0, "b", 25, 200);
    assertThat(findAnomalies(getModel(SyntheticProcess.POISSON), events))
        .extracting(Anomaly::kind, anomaly -> Math.round(Double.parseDouble(anomaly.from())))
        .containsExactly(tuple(Kind.BURST, 30L), tuple(Kind.BURST, 200L));
  }

  @Test
  void aLowerThresholdOnlyRemovesRows() {
    List<Event> events = SyntheticProcess.POISSON.simulate(4, 10, 0);
    addBurst(events, 0, "b", 20, 30);
    addBurst(events, 1, "b", 40, 130);
    EventModel model = getModel(SyntheticProcess.POISSON);
    List<Anomaly> anomalies = findAnomalies(model, events);
    assertThat(anomalies).extracting(Anomaly::sequence).containsExactly("1", "0");
    AnomalyOptions strict = AnomalyOptions.DEFAULT.withThreshold(2 * anomalies.getFirst().pValue());
    assertThat(model.findAnomalies(KnownProcess.log(events), strict, CPU, _ -> {}))
        .containsExactly(anomalies.getFirst());
  }

  @Test
  void aLogThatHoldsOnlyABurstReportsIt() {
    var events = new ArrayList<Event>();
    addBurst(events, 0, "b", 40, 1000);
    assertThat(findAnomalies(getModel(SyntheticProcess.POISSON), events))
        .extracting(Anomaly::type, Anomaly::kind, Anomaly::observed)
        .containsExactly(tuple("b", Kind.BURST, 40L));
  }

  @Test
  void aBusyDeviceIsExpectedToKeepItsOwnRate() {
    List<Event> events = SyntheticProcess.UNEQUAL_DEVICES.simulate(10, 10, 0);
    IntStream.range(0, 200).forEach(hour -> addBurst(events, 99, "a", 8, hour));
    assertThat(findAnomalies(getModel(SyntheticProcess.UNEQUAL_DEVICES), events))
        .singleElement()
        .satisfies(silence -> {
          assertThat(silence.sequence()).isEqualTo("99");
          assertThat(silence.expected()).isCloseTo(8 * 40, withinPercentage(10));
        });
  }

  @Test
  void newTypesRankFirstEvenInALogWithNothingElse() {
    List<Event> novel = List.of(new Event(1, 30, "z"), new Event(1, 31.5, "z"));
    var expected = new Anomaly("1", "z", "30", "31.5", Kind.NEW_TYPE, 2, 0, 0);
    EventModel model = getModel(SyntheticProcess.POISSON);
    assertThat(findAnomalies(model, novel)).containsExactly(expected);
    List<Event> events = SyntheticProcess.POISSON.simulate(2, 3, 0);
    events.addAll(novel);
    addBurst(events, 0, "a", 100, 5);
    assertThat(findAnomalies(model, events)).hasSize(2).startsWith(expected);
  }

  @ParameterizedTest
  @CsvSource({"24, POISSON", "24, EXPONENTIAL", "sequence, HAWKES"})
  void sequencesWithTheirOwnTimeOriginAreSearched(String window, Variant variant) {
    EventModel model =
        trainModel(
            SyntheticProcess.POISSON.simulate(40, 1, 0),
            OPTIONS
                .withWindows(WindowOptions.DEFAULT.withWindow(window))
                .withVariant(variant)
                .withHidden(8)
                .withEpochs(4));
    List<Event> events = SyntheticProcess.POISSON.simulate(20, 1, 1);
    addBurst(events, 3, "b", 50, 10);
    events.removeIf(event -> event.sequence() == 5 && event.time() > 3 && event.time() < 21);
    assertThat(findAnomalies(model, events))
        .extracting(Anomaly::sequence, Anomaly::type, Anomaly::kind)
        .containsExactly(tuple("3", "b", Kind.BURST), tuple("5", "", Kind.SILENCE));
  }
}
