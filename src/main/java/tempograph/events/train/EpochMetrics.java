package tempograph.events.train;

/**
 * The metrics of a finished epoch.
 *
 * @param number counts from 1
 * @param stepCount the number of steps since the start of the run
 * @param best whether its validation NLL is the lowest so far
 * @param learningRate the learning rate at its first step
 * @param seconds the duration of its steps, excluding validation
 */
public record EpochMetrics(
    int number,
    int plannedEpochCount,
    long stepCount,
    double validationNll,
    boolean best,
    double learningRate,
    double seconds,
    double eventsPerSecond) {}
