/** Internal: the interfaces that every event model implements, and the registry of models. */
package tempograph.events.model;
