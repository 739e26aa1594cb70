/** Apache Spark as Tempograph's workers. No other package needs Spark, or refers to this one. */
package tempograph.cluster;
