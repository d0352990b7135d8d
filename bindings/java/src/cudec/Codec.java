package cudec;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A format or a chain of them. Threads may share one. Calls on arrays and {@link ByteBuffer}s run
 * on the calling thread, and need no GPU. Calls on {@link DeviceChunks} run on the GPU, and wait.
 *
 * <p>A bad chunk throws {@link CodecException}, and use after {@link #close} throws
 * {@link IllegalStateException}.
 */
public final class Codec implements AutoCloseable {
  private enum Operation { COMPRESS, DECOMPRESS, MEASURE }

  private final Resource handle;

  private Codec(Resource handle) {
    this.handle = handle;
  }

  /** From a description, such as {@code zstd} or {@code shuffle:4,lz4-block}. */
  public static Codec of(String description) {
    return of(description, CodecOptions.DEFAULTS);
  }

  public static Codec of(String description, CodecOptions options) {
    long made = Native.createCodec(
        Native.text(description), options.dictionary, options.flags, options.level);
    return new Codec(new Resource("codec", made, Native::destroyCodec));
  }

  /** Room that is enough for any input of that size. */
  public long maxCompressedSize(long size) {
    try (Lease lease = new Lease()) {
      return Native.maxEncodedSize(lease.hold(handle), size);
    }
  }

  public byte[] compress(byte[] input) {
    ByteBuffer output =
        ByteBuffer.allocate((int) Math.min(maxCompressedSize(input.length), Region.MAX_BYTES));
    return Arrays.copyOf(output.array(), compress(ByteBuffer.wrap(input), output));
  }

  /** It allocates what the input claims. Check {@link #decompressedSize} first to limit that. */
  public byte[] decompress(byte[] input) {
    byte[] output = Region.newArray(decompressedSize(ByteBuffer.wrap(input)));
    decompress(ByteBuffer.wrap(input), ByteBuffer.wrap(output));
    return output;
  }

  /**
   * Compresses all that remains in {@code input}, and returns the size written. On success, both
   * positions move.
   */
  public int compress(ByteBuffer input, ByteBuffer output) {
    return transfer(Operation.COMPRESS, input, output);
  }

  /** As {@link #compress(ByteBuffer, ByteBuffer)}. */
  public int decompress(ByteBuffer input, ByteBuffer output) {
    return transfer(Operation.DECOMPRESS, input, output);
  }

  /** Of what remains in {@code input}, whose position stays. */
  public long decompressedSize(ByteBuffer input) {
    Region from = Region.toRead(input);
    // Some chains need scratch by the size that is being asked for.
    for (long guess = 16 << 20;; guess *= 2) {
      try {
        return onHost(Operation.MEASURE, from, Region.EMPTY, guess);
      } catch (CodecException error) {
        if (guess > Region.MAX_BYTES || !error.reason().equals("scratch_too_small")) {
          throw error;
        }
      }
    }
  }

  /** The result keeps room for the largest outputs, until it is closed. */
  public DeviceChunks compress(DeviceChunks input) {
    long[] bounds = Arrays.stream(input.sizes()).map(this::maxCompressedSize).toArray();
    DeviceChunks output = DeviceChunks.allocate(bounds);
    try {
      return output.cutTo(compress(input, output, 0));
    } catch (RuntimeException | Error error) {
      output.close();
      throw error;
    }
  }

  /** It allocates what the chunks claim. Check {@link #decompressedSizes} first to limit that. */
  public DeviceChunks decompress(DeviceChunks input) {
    DeviceChunks output = DeviceChunks.allocate(decompressedSizes(input));
    try {
      decompress(input, output, 0);
      return output;
    } catch (RuntimeException | Error error) {
      output.close();
      throw error;
    }
  }

  /**
   * Compresses each chunk to the front of its output, and returns the sizes written.
   *
   * @param stream a {@code cudaStream_t}, which is trusted, or 0 for the default stream
   */
  public long[] compress(DeviceChunks input, DeviceChunks output, long stream) {
    return onGpu(Operation.COMPRESS, input, output, input.maxSize(), stream);
  }

  /** As {@link #compress(DeviceChunks, DeviceChunks, long)}. */
  public long[] decompress(DeviceChunks input, DeviceChunks output, long stream) {
    return onGpu(Operation.DECOMPRESS, input, output, output.maxSize(), stream);
  }

  public long[] decompressedSizes(DeviceChunks input) {
    // Its table takes the results, since other calls may be reading the input's.
    try (DeviceChunks none = DeviceChunks.allocate(new long[input.count()])) {
      return onGpu(Operation.MEASURE, input, none, 0, 0);
    }
  }

  @Override
  public void close() {
    handle.close();
  }

  private int transfer(Operation operation, ByteBuffer input, ByteBuffer output) {
    Region from = Region.toRead(input);
    Region to = Region.toWrite(output);
    int plainSize = (operation == Operation.COMPRESS ? from : to).length();
    int written = (int) onHost(operation, from, to, plainSize);
    input.position(input.position() + from.length());
    output.position(output.position() + written);
    return written;
  }

  private long onHost(Operation operation, Region from, Region to, long maxChunkSize) {
    try (Lease lease = new Lease()) {
      return Native.runOnHost(lease.hold(handle), operation.ordinal(), from.base(), from.offset(),
          from.length(), to.base(), to.offset(), to.length(), maxChunkSize);
    }
  }

  private long[] onGpu(Operation operation, DeviceChunks input, DeviceChunks output,
      long maxChunkSize, long stream) {
    if (input == output) {
      throw new IllegalArgumentException("the input and the output overlap");
    }
    if (input.count() != output.count()) {
      throw new IllegalArgumentException(
          "there are " + input.count() + " inputs and " + output.count() + " outputs");
    }
    long[] written = new long[input.count()];
    try (Lease lease = new Lease()) {
      long outputs = output.holdIn(lease);
      Native.runOnGpu(lease.hold(handle), operation.ordinal(), input.holdIn(lease), outputs,
          outputs + 16L * written.length, maxChunkSize, stream, written);
    }
    return written;
  }
}
