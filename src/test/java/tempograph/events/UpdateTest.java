package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.events.ContinuousLog.createOptions;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.KnownProcess.Event;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.io.InputException;

class UpdateTest {
  private static final ContinuousLog PAST = ContinuousLog.simulate(2, 0, 30, "b", 1);
  private static final ContinuousLog NEW_DAY = ContinuousLog.simulate(2, 30, 31, "b", 2);

  @AutoClose private final Device cpu = Devices.open("cpu", 2, _ -> {});
  @TempDir Path directory;

  private EventModel train(ContinuousLog log, TrainOptions options) {
    return EventModel.train(log.toLog(), options, cpu, Progress.SILENT).model();
  }

  private double computeNll(EventModel model, ContinuousLog log) {
    return model.evaluate(log.toLog(), cpu, _ -> {}).nll();
  }

  @ParameterizedTest
  @EnumSource(names = {"VAETPP", "LOGNORMMIX", "HAWKES", "POISSON"})
  void oneNewDayComesCloseToAFreshTraining(Variant variant) {
    TrainOptions options = createOptions(variant).withEpochs(8);
    ContinuousLog all = PAST.append(NEW_DAY);
    ContinuousLog future = ContinuousLog.simulate(2, 40, 60, "b", 3);

    Update update = train(PAST, options).update(all.toLog(), cpu, Progress.SILENT);

    assertThat(update.events()).isEqualTo(NEW_DAY.size());
    assertThat(update.after().events())
        .isEqualTo(update.before().events())
        .isCloseTo(NEW_DAY.size() / 5L, within(1L));
    assertThat(computeNll(update.model(), future))
        .isCloseTo(computeNll(train(all, options), future), within(0.02));
  }

  @Test
  void constantRatesEqualThoseOfAllEvents() {
    TrainOptions options = createOptions(Variant.POISSON);
    ContinuousLog all =
        PAST.append(ContinuousLog.simulate(2, 30, 40, "b", 2))
            .append(ContinuousLog.simulate(2, 30, 40, "b", 3));
    EventModel updated = train(PAST, options).update(all.toLog(), cpu, Progress.SILENT).model();
    assertThat(updated.fitted.poisson().rates().getFirst())
        .isCloseTo(train(all, options).fitted.poisson().rates().getFirst(), withinPercentage(0.1));
  }

  @ParameterizedTest
  @EnumSource
  void aNewTypeIsLearnedAndStored(Variant variant) {
    EventModel model =
        train(
            ContinuousLog.simulate(2, 0, 10, "b", 1),
            Trials.as(variant, createOptions(Variant.VAETPP).withHeads(true)));
    ContinuousLog changed = ContinuousLog.simulate(2, 10, 16, "c", 2);

    Update update = model.update(changed.toLog(), cpu, Progress.SILENT);
    update.model().save(directory.resolve("model"));
    EventModel loaded = EventModel.load(directory.resolve("model"));

    assertThat(update.newTypes()).containsExactly("c");
    assertThat(loaded.types()).containsExactly("a", "b", "c");
    assertThat(update.after().nll()).isLessThan(update.before().nll() - 0.05);
    assertThat(computeNll(loaded, changed)).isCloseTo(update.after().nll(), within(1e-5));
    assertThat(loaded.hasGraph()).isEqualTo(model.hasGraph());
    assertThatThrownBy(() -> loaded.update(changed.toLog(), cpu, Progress.SILENT))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("3 new events");
  }

  @Test
  void addedTypesLeaveTheOtherWeightsInTheirRoles() {
    EventModel model =
        train(
            NEW_DAY.append(ContinuousLog.simulate(2, 31, 35, "b", 3)),
            createOptions(Variant.VAETPP).withHeads(true));
    var network = (NetworkWeights) model.fitted.process();
    Map<String, float[]> before = network.weights();

    Map<String, float[]> after =
        network
            .addTypes(ModelSpec.of(model.provenance().options(), 3, model.fitted.preprocessing()))
            .weights();

    assertThat(after.get("type_embedding")).startsWith(before.get("type_embedding"));
    // Interval 1, receiver 1 and sender 0.
    assertThat(after.get("edge_bias")[9 + 3]).isEqualTo(before.get("edge_bias")[4 + 2]);
    String headsBias = Decoder.HEADS_LAYER + ".bias";
    assertThat(after.get(headsBias)[3]).isEqualTo(before.get(headsBias)[2]);
  }

  @Test
  void sequencesWithTheirOwnTimesAreUpdatedToo() {
    List<Event> all = KnownProcess.simulate(25, 1);
    List<Event> earlier = all.stream().filter(event -> event.sequence() <= 15).toList();
    EventModel model =
        EventModel.train(
                KnownProcess.log(earlier), createOptions(Variant.VAETPP), cpu, Progress.SILENT)
            .model();

    Update update = model.update(KnownProcess.log(all), cpu, Progress.SILENT);

    // The test part of a random split is new to the model too.
    assertThat(update.events())
        .isEqualTo(all.size() - earlier.size() + model.provenance().test().events());
    assertThat(update.model().evaluate(KnownProcess.log(all), cpu, _ -> {}).trainingEvents())
        .isEqualTo(all.size());
  }
}
