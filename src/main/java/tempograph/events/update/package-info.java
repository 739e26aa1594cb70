/** Internal: continues a trained model on newer events. */
package tempograph.events.update;
