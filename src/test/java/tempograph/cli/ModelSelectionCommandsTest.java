package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;
import tempograph.events.EventModel;
import tempograph.io.JsonReader;

class ModelSelectionCommandsTest extends EventCommandFixture {
  @Test
  void learningRateChangesTheFitAndIsStored() {
    String command = "train @relative --window 24 --model rmtpp -o @rated" + TINY;
    double usualNll = getDouble(runJson(command).getObject("test"), "nll");
    assertThat(getDouble(runJson(command + " --learning-rate 1e-7").getObject("test"), "nll"))
        .isGreaterThan(usualNll);
    assertThat(EventModel.load(directory.resolve("rated")).provenance().options().learningRate())
        .isEqualTo(1e-7);
  }

  @Test
  void compareTrainsAsTrainDoesAndPairsTheModels() {
    String options = " @relative --window 24 --intervals 3 --heads" + TINY;
    JsonReader result = runJson("compare --splits 1" + options);
    List<JsonReader> models = result.getObjects("models");
    assertThat(models.stream().map(model -> model.getString("name")))
        .containsExactly(
            "vaetpp",
            "static",
            "lognormmix",
            "fullynn",
            "rmtpp",
            "exponential",
            "thp",
            "hawkes",
            "poisson");
    JsonReader evaluated = runJson("evaluate @network @relative");
    for (String key : List.of("nll", "time_rmse", "type_accuracy", "ks")) {
      assertThat(getDouble(models.getFirst(), key))
          .isCloseTo(getDouble(evaluated, key), within(1e-4));
    }
    assertThat(result.getString("best")).isEqualTo("hawkes");
    JsonReader constant = models.getLast();
    assertThat(getDouble(constant, "nll_difference"))
        .isCloseTo(getDouble(models.get(7), "gain"), within(1e-9));
    assertThat(getDouble(constant, "nll_difference_se"))
        .isBetween(0.001, getDouble(constant, "nll_difference") / 2);
  }

  @Test
  void easyTppDirectoryKeepsSplitAndRepeatsDifferBySeed() {
    List<JsonReader> models =
        runJson("compare @easy --models poisson,exponential --splits 2" + TINY)
            .getObjects("models");
    assertThat(getDouble(models.get(0), "nll_sd")).isZero();
    assertThat(getDouble(models.get(1), "nll_sd")).isPositive();
  }

  @Test
  void searchRanksByValidationAndSavesTheBest() {
    JsonReader result =
        runJson("search @easy --model rmtpp --hidden 4,8 --epochs 1,3 --components 2 -o @best");
    List<JsonReader> models = result.getObjects("models");
    assertThat(models.stream().map(model -> getDouble(model, "validation_nll")))
        .hasSize(4)
        .isSorted();
    assertThat(models.getFirst().keys()).doesNotContain("nll");
    runJson("train @easy --model rmtpp --components 2 -o @again " + result.getString("best"));
    assertThat(directory.resolve("best")).hasSameBinaryContentAs(directory.resolve("again"));
  }
}
