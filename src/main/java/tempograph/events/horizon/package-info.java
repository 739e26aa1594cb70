/** The scores of predictions of several events ahead. */
package tempograph.events.horizon;
