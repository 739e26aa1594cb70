/** Internal: the choice and estimation of power transforms, seasons and stationary forms. */
package tempograph.series.transform;
