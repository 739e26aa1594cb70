package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

/** Options that only a Java program sets through these methods. */
class OptionMethodsTest {
  private static final Device CPU = new CpuDevice(1);
  private static final List<KnownProcess.Event> EVENTS = KnownProcess.simulate(10, 1);
  private static final EventLog LOG = KnownProcess.log(EVENTS);
  private static final TrainOptions OPTIONS =
      TrainOptions.DEFAULT.withWindows(WindowOptions.DEFAULT.withWindow("24"));

  private static EventModel train(TrainOptions options) {
    return EventModel.train(LOG, options, CPU, Progress.SILENT).model();
  }

  @Test
  void batchSizeIsCappedAtTheTrainingSplit() {
    TrainOptions small = OPTIONS.withVariant(Variant.RMTPP).withHidden(4).withEpochs(1);
    double whole = train(small.withBatch(6)).provenance().test().nll();

    assertThat(train(small.withBatch(60)).provenance().test().nll()).isEqualTo(whole);
    assertThat(train(small.withBatch(1)).provenance().test().nll()).isNotEqualTo(whole);
  }

  @Test
  void theWholeLogHasEveryEventScored() {
    EventModel model = train(OPTIONS.withVariant(Variant.POISSON));
    AssessOptions nll = AssessOptions.DEFAULT.withMetrics(Metric.NLL);

    assertThat(model.assess(LOG, nll.withWholeLog(true), CPU, _ -> {}).evaluation().events())
        .isEqualTo(EVENTS.size());
    assertThat(model.assess(LOG, nll, CPU, _ -> {}).evaluation().events())
        .isLessThan(EVENTS.size() / 2);
  }

  @Test
  void predictionIgnoresEventsAfterItsOrigin() {
    EventModel model = train(OPTIONS.withVariant(Variant.HAWKES));
    EventLog early = KnownProcess.log(EVENTS.stream().filter(event -> event.time() <= 12).toList());
    LookAhead atNoon = LookAhead.DEFAULT.withAt("12");

    assertThat(model.predict(LOG, atNoon, CPU, _ -> {}))
        .isEqualTo(model.predict(early, atNoon, CPU, _ -> {}))
        .isNotEqualTo(model.predict(LOG, LookAhead.DEFAULT, CPU, _ -> {}));
  }
}
