/** Internal: how strong each edge is, and whether chance explains it. */
package tempograph.events.graph;
