package tempograph.events.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static tempograph.events.model.ParentAttributor.INITIAL_EVENT;
import static tempograph.events.model.ParentAttributor.NO_PARENT;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.WindowOptions;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.RowIndexedLog;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.events.model.ParentAttributor;

class ParentForestTest {
  private static final int ROW_COUNT = 600;
  private static final int TYPE_COUNT = 6;

  /** Each event's parent is the latest event of the next type; the last type has no parent. */
  private static final ParentAttributor LATEST_OF_NEXT_TYPE =
      (sequences, _, sink) -> {
        for (int index = 0; index < sequences.size(); index++) {
          EventSequence sequence = sequences.get(index);
          for (int event = sequence.contextCount(); event < sequence.getEventCount(); event++) {
            int parentType = sequence.types()[event] + 1;
            int parent = sequence.initialType() == parentType ? INITIAL_EVENT : NO_PARENT;
            for (int earlier = 0; earlier < event; earlier++) {
              parent = sequence.types()[earlier] == parentType ? earlier : parent;
            }
            sink.acceptParent(index, event, parent, 0.5);
          }
        }
      };

  @ParameterizedTest
  @CsvSource({"0.3, 1", "5, 2", "30, 3", "sequence, 4", "sequence, 5"})
  void parentsCrossWindowsAndMapToUnsortedRows(String window, long seed) {
    var random = new SplittableRandom(seed);
    double[] times = random.doubles(ROW_COUNT, 0, 100).toArray();
    // Rare types have their latest event far outside a window's recent history.
    int[] types =
        random.doubles(ROW_COUNT).mapToInt(value -> (int) (TYPE_COUNT * value * value)).toArray();
    int[] groups = random.ints(ROW_COUNT, 0, 5).toArray();
    EventTable table = LogReader.of(times, toNames(types), toNames(groups), List.of());
    WindowOptions options = WindowOptions.DEFAULT.withWindow(window).withResolution("0");
    var log =
        new RowIndexedLog(table, PreprocessedLog.fit(table, options, 0, _ -> {}).config(), _ -> {});

    ParentForest forest = ParentForest.build(log, LATEST_OF_NEXT_TYPE, new CpuDevice(1));

    var expected = new int[ROW_COUNT];
    for (int row = 0; row < ROW_COUNT; row++) {
      expected[row] = NO_PARENT;
      for (int other = 0; other < ROW_COUNT; other++) {
        if (groups[other] == groups[row]
            && types[other] == types[row] + 1
            && times[other] < times[row]
            && (expected[row] == NO_PARENT || times[other] > times[expected[row]])) {
          expected[row] = other;
        }
      }
    }
    assertThat(IntStream.range(0, ROW_COUNT).map(forest::getParent).toArray()).isEqualTo(expected);
    var incidents = new IncidentIndex(forest, ROW_COUNT);
    assertThat(IntStream.range(0, incidents.getCount()).map(incidents::getSize).sum())
        .isEqualTo(ROW_COUNT);
    for (int row = 0; row < ROW_COUNT; row++) {
      assertThat(forest.getRoot(row))
          .isEqualTo(expected[row] == NO_PARENT ? row : forest.getRoot(expected[row]));
    }
  }

  private static String[] toNames(int[] codes) {
    return IntStream.of(codes).mapToObj(Integer::toString).toArray(String[]::new);
  }
}
