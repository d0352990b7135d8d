package cudec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The native library. Its calls trust their addresses and bounds. */
final class Native {
  private static final int CUDA_ERROR = 4;
  private static final int UNSUPPORTED = 6;
  private static final int OUT_OF_MEMORY = 7;

  static {
    String name = "linux-" + System.getProperty("os.arch") + "/libcudec_jni.so";
    try (InputStream library = Native.class.getResourceAsStream(name)) {
      if (library == null) {
        throw new UnsatisfiedLinkError("this jar of cudec has no " + name);
      }
      // Only its owner can write it, and it is not replaced between writing and loading.
      Path copy = Files.createTempFile("cudec", ".so");
      try {
        try (OutputStream file = Files.newOutputStream(copy)) {
          library.transferTo(file);
        }
        System.load(copy.toAbsolutePath().toString());
      } finally {
        Files.delete(copy);
      }
    } catch (IOException error) {
      throw new UncheckedIOException("cudec cannot unpack its library to java.io.tmpdir", error);
    }
  }

  private Native() {}

  /** With a zero after it, as C takes text. */
  static byte[] text(String value) {
    if (value.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("a name has a null character");
    }
    return (value + '\0').getBytes(UTF_8);
  }

  /** What the library throws, for a {@code cudec_status}. An index from 0 on is a bad chunk's. */
  static Throwable failure(int status, byte[] text, long index) {
    String message = new String(text, UTF_8);
    if (index >= 0) {
      return new CodecException(message, index);
    }
    return switch (status) {
      case CUDA_ERROR -> new GpuException(message);
      case UNSUPPORTED -> new UnsupportedOperationException(message);
      case OUT_OF_MEMORY -> new OutOfMemoryError(message);
      default -> new IllegalArgumentException(message);
    };
  }

  static native boolean hasGpu();

  static native long allocate(long size);

  static native void release(long address);

  static native void upload(long address, Object base, int offset, int length);

  static native void download(long address, Object base, int offset, int length);

  static native long createCodec(byte[] description, byte[] dictionary, long flags, int level);

  static native void destroyCodec(long codec);

  static native long maxEncodedSize(long codec, long size);

  static native long runOnHost(long codec, int operation, Object from, int fromOffset,
      int fromLength, Object to, int toOffset, int toLength, long maxChunkSize);

  static native void runOnGpu(long codec, int operation, long inputs, long outputs, long results,
      long maxChunkSize, long stream, long[] written);

  static native long createSchema(byte[] descriptorSet, byte[] names, long flags);

  static native void destroySchema(long schema);

  static native void decodeOnHost(
      long schema, byte[] joined, int[] offsets, long flags, long[] facts);

  static native void decodeOnGpu(long schema, long table, int count, long flags, long[] facts);

  static native void releaseBatch(long batch);

  static native long compressTempSize(int format, long count, long largest);

  static native long maxOutputSize(int format, long largest);

  static native void compress(int format, long inputs, long sizes, long largest, long count,
      long temp, long tempSize, long outputs, long written, long stream);

  static native long decompressTempSize(int format, long count, long largest);

  static native void decompress(int format, long inputs, long sizes, long capacities, long count,
      long temp, long tempSize, long outputs, long stream);

  static native void decompressedSizes(
      int format, long inputs, long sizes, long written, long count, long stream);

  static native void await(long temp, long expected, long count, long stream);
}
