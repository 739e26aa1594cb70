package tempograph.events;

/**
 * How well a model predicts several events ahead. Times are in the model's unit. Without origins,
 * both scores are NaN.
 *
 * @param otd the mean optimal transport distance between the predicted and the true events (Mei,
 *     Qin and Eisner 2019)
 * @param tmap the temporal mean average precision (Karpukhin, Shipilov and Savchenko 2024)
 * @param origins the number of histories from which events were predicted
 */
public record HorizonScores(
    double otd, double tmap, int origins, double otdCost, double tmapDelta, double tmapHorizon) {}
