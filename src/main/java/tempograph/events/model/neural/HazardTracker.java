package tempograph.events.model.neural;

import tempograph.events.model.Hazards;

/** A tracker that gives the hazards of its current step. */
public interface HazardTracker extends StepTracker, Hazards {}
