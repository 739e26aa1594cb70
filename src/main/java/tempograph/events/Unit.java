package tempograph.events;

/** The unit of time in which rates and scores are given. */
public enum Unit {
  SECONDS(1),
  MINUTES(60),
  HOURS(3600),
  DAYS(86_400);

  private final int seconds;

  Unit(int seconds) {
    this.seconds = seconds;
  }

  public int seconds() {
    return seconds;
  }
}
