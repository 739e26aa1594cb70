/** Internal: finds the spans of a log with more or fewer events than a model forecasts. */
package tempograph.events.anomaly;
