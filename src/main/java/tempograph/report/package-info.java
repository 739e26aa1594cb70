/** Reports on a model and its data, each as one HTML file that works offline. */
package tempograph.report;
