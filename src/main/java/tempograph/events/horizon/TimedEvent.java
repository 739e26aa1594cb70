package tempograph.events.horizon;

/** An event, with its wait from a forecast origin. */
record TimedEvent(double waitTime, int type) {}
