/** Internal: the validated ensemble behind the default forecast. */
package tempograph.series.ensemble;
