package cudec;

/** What a {@link Codec} takes beside its description. It is immutable. */
public final class CodecOptions {
  /** The level that looks for no matches, in Zstandard and the Deflate family. */
  public static final int ENTROPY_ONLY = -2;

  /** The fastest level, with no dictionary. It verifies checksums, and adds no optional ones. */
  public static final CodecOptions DEFAULTS = new CodecOptions(0, new byte[0], 0);

  // As in cudec.h.
  private static final long SKIP_CHECKSUMS = 2;
  private static final long WRITE_CHECKSUM = 4;
  private static final long USE_DICTIONARY = 8;

  final int level;
  final byte[] dictionary;
  final long flags;

  private CodecOptions(int level, byte[] dictionary, long flags) {
    this.level = level;
    this.dictionary = dictionary;
    this.flags = flags;
  }

  /** From 1, the fastest, to 9; or {@link #ENTROPY_ONLY}. */
  public CodecOptions withLevel(int chosen) {
    return new CodecOptions(chosen, dictionary, flags);
  }

  /** For both directions. */
  public CodecOptions withDictionary(byte[] content) {
    return new CodecOptions(level, content.clone(), flags | USE_DICTIONARY);
  }

  /** Each LZ4 or Zstandard frame that it writes ends with a checksum. */
  public CodecOptions writingChecksums() {
    return new CodecOptions(level, dictionary, flags | WRITE_CHECKSUM);
  }

  /** Decoded data is not held to its checksums. */
  public CodecOptions skippingChecksums() {
    return new CodecOptions(level, dictionary, flags | SKIP_CHECKSUMS);
  }
}
