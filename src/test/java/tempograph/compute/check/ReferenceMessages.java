package tempograph.compute.check;

import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.duplicate;
import static tempograph.compute.check.Doubles.elu;
import static tempograph.compute.check.Doubles.get;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Each kernel is a list of messages, and one loop sends any such list forward or backward. */
final class ReferenceMessages implements MessageKernels {
  /** From two rows of the projections to a row of the output, times {@code factor}. */
  private record Message(int receiver, int sender, int out, int pair, double factor) {
    double getInput(Matrix projections, int column) {
      return get(projections, receiver, column)
          + get(projections, sender, projections.columns() / 2 + column);
    }
  }

  @Override
  public void incomingMean(SequenceBatch batch, Matrix projections, Matrix out) {
    runForward(listIncoming(batch), projections, null, out);
  }

  @Override
  public void incomingMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient) {
    runBackward(listIncoming(batch), projections, null, outGradient);
  }

  @Override
  public void intervalMean(SequenceBatch batch, Matrix projections, Matrix out) {
    runForward(listPooled(batch), projections, null, out);
  }

  @Override
  public void intervalMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient) {
    runBackward(listPooled(batch), projections, null, outGradient);
  }

  @Override
  public void weightedSum(BatchStep step, Matrix projections, Matrix out) {
    runForward(listWeighted(step), projections, step.edges(), out);
  }

  @Override
  public void weightedSumBackward(
      BatchStep step, Matrix projections, Matrix outGradient, Matrix edgeGradient) {
    for (Message message : listWeighted(step)) {
      for (int column = 0; column < outGradient.columns(); column++) {
        double sent = message.factor * elu(message.getInput(projections, column));
        add(edgeGradient, message.pair, sent * get(outGradient, message.out, column));
      }
    }
    runBackward(listWeighted(step), projections, step.edges(), outGradient);
  }

  private static List<Message> listIncoming(SequenceBatch batch) {
    double factor = 1.0 / Math.max(batch.getConstants().typeCount() - 1, 1);
    return listMessages(
        Slot.listAll(batch),
        false,
        (slot, receiver, sender) ->
            new Message(
                slot.getNode(receiver), slot.getNode(sender), slot.getNode(receiver), -1, factor));
  }

  private static List<Message> listPooled(SequenceBatch batch) {
    return listMessages(
        Slot.listAll(batch),
        true,
        (slot, receiver, sender) -> {
          int pair = slot.getPair(receiver, sender);
          int stepCount = Slot.listInInterval(batch, slot.sequence(), slot.getInterval()).size();
          return new Message(
              slot.getNode(receiver), slot.getNode(sender), pair, pair, 1.0 / stepCount);
        });
  }

  private static List<Message> listWeighted(BatchStep step) {
    double factor = 1 / Math.sqrt(Math.max(step.batch().getConstants().typeCount() - 1, 1));
    return listMessages(
        Slot.listInStep(step.batch(), step.index()),
        false,
        (slot, receiver, sender) -> {
          int row = slot.getStepNode(receiver);
          return new Message(
              row, slot.getStepNode(sender), row, slot.getPair(receiver, sender), factor);
        });
  }

  private interface Route {
    Message of(Slot slot, int receiver, int sender);
  }

  private static List<Message> listMessages(List<Slot> slots, boolean withDiagonal, Route route) {
    List<Message> messages = new ArrayList<>();
    for (Slot slot : slots) {
      int typeCount = slot.batch().getConstants().typeCount();
      for (int receiver = 0; receiver < typeCount; receiver++) {
        for (int sender = 0; sender < typeCount; sender++) {
          if (withDiagonal || receiver != sender) {
            messages.add(route.of(slot, receiver, sender));
          }
        }
      }
    }
    return messages;
  }

  private static void runForward(
      List<Message> messages, Matrix projections, Matrix edges, Matrix out) {
    Doubles.clear(out);
    for (Message message : messages) {
      for (int column = 0; column < out.columns(); column++) {
        add(
            out,
            message.out,
            column,
            getWeight(message, edges) * elu(message.getInput(projections, column)));
      }
    }
  }

  private static void runBackward(
      List<Message> messages, Matrix projections, Matrix edges, Matrix outGradient) {
    Matrix inputs = duplicate(projections);
    Doubles.clear(projections);
    int hiddenSize = outGradient.columns();
    for (Message message : messages) {
      for (int column = 0; column < hiddenSize; column++) {
        double slope = Math.exp(Math.min(message.getInput(inputs, column), 0));
        double gradient = getWeight(message, edges) * slope * get(outGradient, message.out, column);
        add(projections, message.receiver, column, gradient);
        add(projections, message.sender, hiddenSize + column, gradient);
      }
    }
  }

  private static double getWeight(Message message, Matrix edges) {
    return message.factor * (edges == null ? 1 : get(edges, message.pair));
  }
}
