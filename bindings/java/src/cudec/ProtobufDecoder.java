package cudec;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** Turns protobuf messages of one type into Arrow columns. Threads may share one. */
public final class ProtobufDecoder implements AutoCloseable {
  /** The options of the C++ decoder that have these names, in the order of their bits in C. */
  public enum Option {
    ENUMS_AS_NAMES,
    FILL_DEFAULTS,
    CHECK_ALL_STRINGS,
    LARGE_OFFSETS,
    BYTES_AND_MAPS_AS_LISTS,
    NULL_BAD_ROWS,
    CONFLUENT_HEADER
  }

  private static final long SCHEMA_FLAGS = (1L << Option.NULL_BAD_ROWS.ordinal()) - 1;

  private final Resource schema;
  private final long callFlags;

  private ProtobufDecoder(Resource schema, long callFlags) {
    this.schema = schema;
    this.callFlags = callFlags;
  }

  /**
   * @param descriptorSet a binary {@code FileDescriptorSet}
   * @param type the full name of the messages' type
   * @param fields the paths to keep, or none to keep all
   */
  public static ProtobufDecoder of(
      byte[] descriptorSet, String type, List<String> fields, Option... options) {
    ByteArrayOutputStream names = new ByteArrayOutputStream();
    names.writeBytes(Native.text(type));
    fields.forEach(each -> names.writeBytes(Native.text(each)));
    long flags = 0;
    for (Option each : options) {
      flags |= 1L << each.ordinal();
    }
    long made = Native.createSchema(
        descriptorSet.clone(), names.toByteArray(), flags & SCHEMA_FLAGS);
    return new ProtobufDecoder(
        new Resource("decoder", made, Native::destroySchema), flags & ~SCHEMA_FLAGS);
  }

  /**
   * Decodes what remains in each buffer, on the calling thread, to columns in host memory. A bad
   * message throws {@link CodecException}.
   */
  public ArrowBatch decode(List<ByteBuffer> messages) {
    List<ByteBuffer> own = messages.stream().map(ByteBuffer::slice).toList();
    ByteBuffer joined =
        ByteBuffer.wrap(Region.newArray(own.stream().mapToLong(ByteBuffer::capacity).sum()));
    int[] offsets = new int[own.size() + 1];
    for (int i = 0; i < own.size(); ++i) {
      offsets[i + 1] = joined.put(own.get(i)).position();
    }
    long[] facts = new long[ArrowBatch.FACTS];
    try (Lease lease = new Lease()) {
      Native.decodeOnHost(lease.hold(schema), joined.array(), offsets, callFlags, facts);
    }
    return new ArrowBatch(facts);
  }

  /** The same on the GPU's default stream, to columns in its memory. It waits for them. */
  public ArrowBatch decode(DeviceChunks messages) {
    long[] facts = new long[ArrowBatch.FACTS];
    try (Lease lease = new Lease()) {
      Native.decodeOnGpu(
          lease.hold(schema), messages.holdIn(lease), messages.count(), callFlags, facts);
    }
    return new ArrowBatch(facts);
  }

  @Override
  public void close() {
    schema.close();
  }
}
