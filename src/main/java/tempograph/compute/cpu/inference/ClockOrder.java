package tempograph.compute.cpu.inference;

import java.util.Arrays;

/** The clocks of one history: when each type last fired, and the types ordered by that time. */
final class ClockOrder {
  /** By type. The sequence's origin for a type that has not fired. */
  final double[] startTimes;

  /** The types, newest clock first. */
  final int[] senders;

  /** The types that have fired. They have the first ranks. */
  int firedCount;

  ClockOrder(int typeCount) {
    startTimes = new double[typeCount];
    senders = new int[typeCount];
    reset(0);
  }

  void reset(double origin) {
    Arrays.fill(startTimes, origin);
    for (int rank = 0; rank < senders.length; rank++) {
      senders[rank] = rank;
    }
    firedCount = 0;
  }

  void restartClock(int type, double time) {
    int rank = 0;
    while (senders[rank] != type) {
      rank++;
    }
    firedCount += rank >= firedCount ? 1 : 0;
    System.arraycopy(senders, 0, senders, 1, rank);
    senders[0] = type;
    startTimes[type] = time;
  }
}
