/** Internal: the series model's file format. */
package tempograph.series.persist;
