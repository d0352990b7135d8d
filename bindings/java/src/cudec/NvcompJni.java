package cudec;

/**
 * The batched calls of cuDF's class of this name, with the same arguments. Those for Zstandard are
 * as those for LZ4.
 *
 * <p>They trust their addresses and their stream: a wrong one can corrupt memory or end the JVM.
 * {@code inputs} and {@code outputs} are arrays of 64-bit device addresses, and the sizes are arrays
 * of 64-bit numbers. The GPU must reach them all.
 */
public final class NvcompJni {
  // As cudec_format numbers them.
  private static final int LZ4 = 0;
  private static final int ZSTD = 12;

  private NvcompJni() {}

  /** The size of the temporary buffer, for a batch of up to that shape. */
  public static long batchedLZ4CompressGetTempSize(long count, long maxChunkSize) {
    return Native.compressTempSize(LZ4, count, maxChunkSize);
  }

  /** The room that an output needs, for an input of up to that size. */
  public static long batchedLZ4CompressGetMaxOutputChunkSize(long maxChunkSize) {
    return Native.maxOutputSize(LZ4, maxChunkSize);
  }

  /** Writes the size of each output to {@code outputSizes}, which may be pinned host memory. */
  public static void batchedLZ4CompressAsync(long inputs, long inputSizes, long maxChunkSize,
      long count, long temp, long tempSize, long outputs, long outputSizes, long stream) {
    Native.compress(LZ4, inputs, inputSizes, maxChunkSize, count, temp, tempSize, outputs,
        outputSizes, stream);
  }

  /** The size of the temporary buffer, for chunks that decompress to up to that size. */
  public static long batchedLZ4DecompressGetTempSize(long count, long maxChunkSize) {
    return Native.decompressTempSize(LZ4, count, maxChunkSize);
  }

  /** It reports no bad chunk. {@link #awaitFilled} does. */
  public static void batchedLZ4DecompressAsync(long inputs, long inputSizes, long outputSizes,
      long count, long temp, long tempSize, long outputs, long stream) {
    Native.decompress(
        LZ4, inputs, inputSizes, outputSizes, count, temp, tempSize, outputs, stream);
  }

  /** Writes the size of each output to {@code outputSizes}, or 0 for a corrupt chunk. */
  public static void batchedLZ4GetDecompressSizeAsync(
      long inputs, long inputSizes, long outputSizes, long count, long stream) {
    Native.decompressedSizes(LZ4, inputs, inputSizes, outputSizes, count, stream);
  }

  public static long batchedZstdCompressGetTempSize(long count, long maxChunkSize) {
    return Native.compressTempSize(ZSTD, count, maxChunkSize);
  }

  public static long batchedZstdCompressGetMaxOutputChunkSize(long maxChunkSize) {
    return Native.maxOutputSize(ZSTD, maxChunkSize);
  }

  public static void batchedZstdCompressAsync(long inputs, long inputSizes, long maxChunkSize,
      long count, long temp, long tempSize, long outputs, long outputSizes, long stream) {
    Native.compress(ZSTD, inputs, inputSizes, maxChunkSize, count, temp, tempSize, outputs,
        outputSizes, stream);
  }

  public static long batchedZstdDecompressGetTempSize(long count, long maxChunkSize) {
    return Native.decompressTempSize(ZSTD, count, maxChunkSize);
  }

  public static void batchedZstdDecompressAsync(long inputs, long inputSizes, long outputSizes,
      long count, long temp, long tempSize, long outputs, long stream) {
    Native.decompress(
        ZSTD, inputs, inputSizes, outputSizes, count, temp, tempSize, outputs, stream);
  }

  public static void batchedZstdGetDecompressSizeAsync(
      long inputs, long inputSizes, long outputSizes, long count, long stream) {
    Native.decompressedSizes(ZSTD, inputs, inputSizes, outputSizes, count, stream);
  }

  /**
   * Waits for the stream, and throws {@link CodecException} if a chunk of the last call that had this
   * temporary buffer has failed.
   */
  public static void await(long count, long temp, long stream) {
    Native.await(temp, 0, count, stream);
  }

  /** The same, where each chunk of a decompression must also have filled its output. */
  public static void awaitFilled(long outputSizes, long count, long temp, long stream) {
    Native.await(temp, outputSizes, count, stream);
  }
}
