package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.series.transform.PowerTransform;

/**
 * Members and their weights, which sum to 1.
 *
 * @param members the first is the network, even if its weight is 0
 */
@SuppressWarnings("ArrayRecordComponent")
public record Combination(List<Member> members, double[] weights) {
  public Member getNetworkMember() {
    return members.getFirst();
  }

  public NetworkDynamics getNetwork() {
    return (NetworkDynamics) getNetworkMember().dynamics();
  }

  /** Returns the selected transform of each series, on whose scale the intervals are symmetric. */
  public List<PowerTransform> getTransforms() {
    return getNetworkMember().adjustment().transforms();
  }

  /** Returns the combination without the ridge members whose weight is 0. */
  Combination prune() {
    int[] indices =
        IntStream.range(0, weights.length)
            .filter(index -> index == 0 || weights[index] > 0)
            .toArray();
    return new Combination(
        Arrays.stream(indices).mapToObj(members::get).toList(),
        Arrays.stream(indices).mapToDouble(index -> weights[index]).toArray());
  }
}
