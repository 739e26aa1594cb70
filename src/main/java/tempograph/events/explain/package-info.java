/** Internal: the parents, roots and incidents of a log's events. */
package tempograph.events.explain;
