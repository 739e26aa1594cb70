/** Internal: reads a table into an aligned panel. */
package tempograph.series.data;
