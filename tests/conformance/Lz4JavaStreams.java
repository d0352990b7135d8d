import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import net.jpountz.lz4.LZ4BlockInputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import net.jpountz.lz4.LZ4Factory;

/**
 * Writes streams of lz4-java's, whole and damaged, to the file that its argument names. Each is its
 * size and its bytes, and then the same for what lz4-java decodes it to, or else -1.
 */
public final class Lz4JavaStreams {
  private static final Random RANDOM = new Random(1);
  private static final LZ4Factory LZ4 = LZ4Factory.safeInstance();

  private Lz4JavaStreams() {}

  /** Noise, and copies of what came before. */
  private static byte[] sample(int size) {
    byte[] data = new byte[size];
    RANDOM.nextBytes(data);
    for (int at = 20; at < size; at += RANDOM.nextInt(10) == 0 ? 300 : 3) {
      int offset = 1 + RANDOM.nextInt(Math.min(at, 5000));
      for (int end = Math.min(size, at + RANDOM.nextInt(60)); at < end; ++at) {
        data[at] = data[at - offset];
      }
    }
    return data;
  }

  /** Up to three streams, joined, as Spark's shuffle files are. */
  private static byte[] write(int size, int blockSize) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (int streams = RANDOM.nextInt(3); streams >= 0; --streams) {
      try (LZ4BlockOutputStream out = new LZ4BlockOutputStream(
               all, blockSize, RANDOM.nextBoolean() ? LZ4.fastCompressor() : LZ4.highCompressor())) {
        out.write(sample(size));
      }
    }
    return all.toByteArray();
  }

  private static void record(DataOutputStream file, byte[] stream) throws IOException {
    file.writeInt(stream.length);
    file.write(stream);
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    try {
      for (ByteArrayInputStream input = new ByteArrayInputStream(stream); input.available() > 0;) {
        new LZ4BlockInputStream(input, LZ4.fastDecompressor()).transferTo(plain);
      }
    } catch (IOException | IndexOutOfBoundsException refused) {
      file.writeInt(-1);
      return;
    }
    file.writeInt(plain.size());
    plain.writeTo(file);
  }

  public static void main(String[] arguments) throws IOException {
    try (DataOutputStream file = new DataOutputStream(new FileOutputStream(arguments[0]))) {
      for (int blockSize : new int[] {64, 1000, 32 << 10, 64 << 10, 32 << 20}) {
        for (int size : new int[] {0, 1, 64, 5000, 70_000}) {
          record(file, write(size, blockSize));
        }
      }
      for (int i = 0; i < 1000; ++i) {
        byte[] stream = write(RANDOM.nextInt(400), 64 + RANDOM.nextInt(200));
        int at = RANDOM.nextInt(stream.length);
        // Only a low bit, or lz4-java would allocate what a damaged size asks for.
        stream[at] ^= (byte) (1 << RANDOM.nextInt(stream[at] == 0 ? 1 : 8));
        record(file, i % 10 == 0 ? Arrays.copyOf(stream, at) : stream);
      }
    }
  }
}
