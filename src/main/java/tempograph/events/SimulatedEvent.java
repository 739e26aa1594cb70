package tempograph.events;

import java.util.List;

/**
 * A simulated event, as text that reads back as a log.
 *
 * @param marks the cells of the model's mark columns
 */
public record SimulatedEvent(String sequence, String time, String type, List<String> marks) {}
