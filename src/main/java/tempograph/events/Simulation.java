package tempograph.events;

/**
 * How much was simulated.
 *
 * @param empty the sequences without any event, which a log cannot show
 */
public record Simulation(long sequences, long empty, long events) {}
