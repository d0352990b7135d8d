import com.github.luben.zstd.Zstd;
import cudec.Codec;
import cudec.DeviceBuffer;
import cudec.DeviceChunks;
import cudec.NvcompJni;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4Factory;

/** Times the shape `bulk` of a corpus from Java. docs/performance/bindings.md gives the method. */
public final class Bulk {
  private static final int COUNT = 16_384;
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int DISTINCT = 64;
  private static final int RUNS = 5;

  private Bulk() {}

  public static void main(String[] arguments) throws IOException {
    List<Path> corpus;
    try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
      corpus = files.sorted().toList();
    }
    for (boolean lz4 : new boolean[] {true, false}) {
      double raw = 1;
      double codec = 1;
      for (Path file : corpus) {
        double[] speeds = measure(Files.readAllBytes(file), lz4);
        raw *= Math.pow(speeds[0], 1.0 / corpus.size());
        codec *= Math.pow(speeds[1], 1.0 / corpus.size());
      }
      System.out.printf("%s: NvcompJni %.1f, Codec %.1f GB/s%n", lz4 ? "lz4" : "zstd", raw, codec);
    }
  }

  /** The speeds of the raw call and of {@link Codec}. */
  private static double[] measure(byte[] data, boolean lz4) {
    List<byte[]> plain = IntStream.range(0, DISTINCT)
        .mapToObj(i -> Arrays.copyOfRange(data, i * CHUNK_BYTES, (i + 1) * CHUNK_BYTES)).toList();
    List<ByteBuffer> streams = plain.stream()
        .map(each -> lz4 ? LZ4Factory.nativeInstance().fastCompressor().compress(each)
                         : Zstd.compress(each, 3))
        .map(ByteBuffer::wrap).toList();
    long[] sizes = new long[COUNT];
    Arrays.fill(sizes, CHUNK_BYTES);
    try (Codec codec = Codec.of(lz4 ? "lz4-block" : "zstd");
        DeviceChunks input = DeviceChunks.copyOf(
            IntStream.range(0, COUNT).mapToObj(i -> streams.get(i % DISTINCT)).toList());
        DeviceChunks output = DeviceChunks.allocate(sizes);
        DeviceBuffer inputs = numbers(i -> input.get(i).address());
        DeviceBuffer inputSizes = numbers(i -> input.get(i).size());
        DeviceBuffer outputs = numbers(i -> output.get(i).address());
        DeviceBuffer outputSizes = numbers(i -> CHUNK_BYTES);
        DeviceBuffer temp = DeviceBuffer.allocate(
            lz4 ? NvcompJni.batchedLZ4DecompressGetTempSize(COUNT, CHUNK_BYTES)
                : NvcompJni.batchedZstdDecompressGetTempSize(COUNT, CHUNK_BYTES))) {
      Runnable raw = () -> {
        if (lz4) {
          NvcompJni.batchedLZ4DecompressAsync(inputs.address(), inputSizes.address(),
              outputSizes.address(), COUNT, temp.address(), temp.size(), outputs.address(), 0);
        } else {
          NvcompJni.batchedZstdDecompressAsync(inputs.address(), inputSizes.address(),
              outputSizes.address(), COUNT, temp.address(), temp.size(), outputs.address(), 0);
        }
        NvcompJni.await(COUNT, temp.address(), 0);
      };
      return new double[] {
          speed(raw, output, plain), speed(() -> codec.decompress(input, output, 0), output, plain)};
    }
  }

  /** From the median of the runs after one to warm up. It checks the last copy of each chunk. */
  private static double speed(Runnable call, DeviceChunks output, List<byte[]> plain) {
    for (int i = COUNT - DISTINCT; i < COUNT; ++i) {
      output.get(i).copyFrom(ByteBuffer.allocate(CHUNK_BYTES));
    }
    call.run();
    long[] nanoseconds = new long[RUNS];
    Arrays.setAll(nanoseconds, unused -> {
      long start = System.nanoTime();
      call.run();
      return System.nanoTime() - start;
    });
    for (int i = COUNT - DISTINCT; i < COUNT; ++i) {
      if (!Arrays.equals(plain.get(i % DISTINCT), output.get(i).toArray())) {
        throw new IllegalStateException("chunk " + i + " is wrong");
      }
    }
    Arrays.sort(nanoseconds);
    return (double) COUNT * CHUNK_BYTES / nanoseconds[RUNS / 2];
  }

  private static DeviceBuffer numbers(IntToLongFunction each) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * COUNT).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(IntStream.range(0, COUNT).mapToLong(each).toArray());
    return DeviceBuffer.copyOf(bytes);
  }
}
