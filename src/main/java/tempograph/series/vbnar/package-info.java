/** Internal: the variational fit of the series model. */
package tempograph.series.vbnar;
