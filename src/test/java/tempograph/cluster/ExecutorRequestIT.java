package tempograph.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.DeviceUnavailableException;

/** Starts no Spark context, but needs Spark's classes, which the unit tests lack. */
class ExecutorRequestIT {
  private static ExecutorRequest parseRequest(String settings) {
    var configuration = new SparkConf(false);
    for (String setting : settings.split(" ", -1)) {
      String[] pair = setting.split("=", 2);
      configuration.set("spark." + pair[0], pair[1]);
    }
    return ExecutorRequest.of(configuration);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "master=local[4] executor.instances=8 | 0 | false",
        "master=yarn | 2 | false",
        "master=yarn executor.instances=64 cores.max=8 | 64 | false",
        "master=yarn dynamicAllocation.enabled=true dynamicAllocation.minExecutors=3 | 3 | false",
        "master=local-cluster[3,2,1024] | 3 | false",
        "master=spark://localhost:7077 | 1 | false",
        "master=spark://localhost:7077 cores.max=9 | 9 | true",
        "master=spark://localhost:7077 cores.max=9 executor.cores=4 | 8 | true"
      })
  void derivesRequestFromSettings(String settings, int amount, boolean countsCores) {
    ExecutorRequest request = parseRequest(settings);
    assertThat(request.amount()).isEqualTo(amount);
    assertThat(request.countsCores()).isEqualTo(countsCores);
  }

  @Test
  void waitsUntilAllRequestedCoresHaveRegistered() throws InterruptedException {
    Iterator<List<Integer>> polls =
        List.of(List.<Integer>of(), List.of(4), List.of(4, 4), List.of(4, 4, 1)).iterator();
    parseRequest("master=local-cluster[3,4,1024] cores.max=8").awaitExecutors(polls::next, _ -> {});
    assertThat(polls.next()).containsExactly(4, 4, 1);
  }

  @Test
  void timeoutNamesCountsAndSettings() {
    ExecutorRequest request =
        parseRequest("master=yarn executor.instances=3 tempograph.executorTimeout=0s");
    assertThatThrownBy(() -> request.awaitExecutors(() -> List.of(8), _ -> {}))
        .isInstanceOf(DeviceUnavailableException.class)
        .hasMessageContainingAll("1 of the 3 requested executors", "spark.tempograph.workers");
  }
}
