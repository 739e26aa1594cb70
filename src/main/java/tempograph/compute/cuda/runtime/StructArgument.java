package tempograph.compute.cuda.runtime;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A kernel argument that is a C struct, with the memory that each of its members points to. */
public final class StructArgument {
  /** The kernel parameter size limit of every supported driver. */
  private static final int MAX_BYTES = 4096;

  private final ByteBuffer bytes = ByteBuffer.wrap(new byte[MAX_BYTES]);
  private final List<KernelArgument> members = new ArrayList<>();

  /**
   * Appends members, each aligned as in C.
   *
   * @param values see {@link KernelArgument#of}
   */
  public StructArgument add(Object... values) {
    for (KernelArgument member : Arrays.stream(values).map(KernelArgument::of).toList()) {
      byte[] content = member.bytes().array();
      int alignment = Math.min(content.length, Long.BYTES);
      bytes.position(Math.ceilDiv(bytes.position(), alignment) * alignment).put(content);
      members.add(member);
    }
    return this;
  }

  /** The members, and then zeros for any that the struct has after them. */
  byte[] getBytes() {
    return bytes.array();
  }

  List<KernelArgument> getMembers() {
    return members;
  }
}
