package tempograph.events.update;

import java.util.OptionalDouble;
import java.util.stream.Stream;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.DatasetSplitter;
import tempograph.events.data.LogSelection;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/**
 * An update's events, split 60/20/20. A continuous log is cut by time, inside windows too, since it
 * may have only one. Other logs are split at random, by sequence.
 *
 * @param testFrom when the test part begins, in a continuous log
 */
record NewEventSplit(DatasetSplits splits, OptionalDouble testFrom) {
  static NewEventSplit of(LogSelection events) {
    boolean continuous = events.log().config().layout() == Layout.WINDOWS;
    double[] times = continuous ? events.listStepTimes() : new double[0];
    int count = continuous ? times.length : events.parts().size();
    if (count < DatasetSplitter.MIN_WINDOW_COUNT) {
      throw createTooFewError(events);
    }
    int testRank = Math.min((int) (DatasetSplitter.TEST_FROM * count), count - 1);
    int validationRank = Math.min((int) (DatasetSplitter.VALIDATION_FROM * count), testRank - 1);
    if (!continuous) {
      return new NewEventSplit(
          createSplits(
              events.selectRandomParts(0, validationRank),
              events.selectRandomParts(validationRank, testRank),
              events.selectRandomParts(testRank, count)),
          OptionalDouble.empty());
    }
    double validationFrom = (times[validationRank - 1] + times[validationRank]) / 2;
    double testFrom = (times[testRank - 1] + times[testRank]) / 2;
    return new NewEventSplit(
        createSplits(
            events.selectTimeRange(Double.NEGATIVE_INFINITY, validationFrom),
            events.selectTimeRange(validationFrom, testFrom),
            events.selectTimeRange(testFrom, Double.POSITIVE_INFINITY)),
        OptionalDouble.of(testFrom));
  }

  private static DatasetSplits createSplits(
      LogSelection training, LogSelection validation, LogSelection test) {
    if (Stream.of(training, validation, test).anyMatch(part -> part.countEvents() == 0)) {
      throw createTooFewError(training);
    }
    return new DatasetSplits(training.toSequences(), validation.toSequences(), test.toSequences());
  }

  private static InputException createTooFewError(LogSelection events) {
    return new InputException(
        "%s has too little that the model was not trained on; an update needs %s at least"
            .formatted(
                events.log().origin().name(),
                TextUtils.formatCount(
                    DatasetSplitter.MIN_WINDOW_COUNT,
                    events.log().config().layout() == Layout.WINDOWS
                        ? "new event"
                        : "new sequence")));
  }
}
