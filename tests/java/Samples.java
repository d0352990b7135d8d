import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import cudec.DeviceChunks;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyFramedInputStream;
import org.xerial.snappy.SnappyFramedOutputStream;
import org.xerial.snappy.SnappyInputStream;
import org.xerial.snappy.SnappyOutputStream;

/** Data, and the Java libraries that cudec is held to. */
final class Samples {
  interface Step<A, B> {
    B apply(A value) throws IOException;
  }

  record Library(String description, Step<byte[], byte[]> writer, Step<byte[], byte[]> reader) {
    @Override
    public String toString() {
      return description;
    }
  }

  private static final LZ4Factory LZ4 = LZ4Factory.safeInstance();
  private static final int MOST_BYTES = 300_000;

  private Samples() {}

  static List<Library> libraries() {
    return List.of(
        new Library("lz4-block", LZ4.highCompressor()::compress,
            stream -> LZ4.safeDecompressor().decompress(stream, MOST_BYTES)),
        new Library("zstd", Zstd::compress, reading(ZstdInputStream::new)),
        new Library("snappy-raw", Snappy::compress, Snappy::uncompress),
        streamed("lz4-frame", LZ4FrameOutputStream::new, LZ4FrameInputStream::new),
        streamed("lz4-java", LZ4BlockOutputStream::new, LZ4BlockInputStream::new),
        streamed("snappy-xerial", SnappyOutputStream::new, SnappyInputStream::new),
        streamed("snappy-framed", SnappyFramedOutputStream::new, SnappyFramedInputStream::new),
        streamed("gzip", GZIPOutputStream::new, GZIPInputStream::new),
        streamed("zlib", DeflaterOutputStream::new, InflaterInputStream::new));
  }

  static byte[] text(int size, long seed) {
    Random random = new Random(seed);
    StringBuilder words = new StringBuilder();
    while (words.length() < size) {
      words.append(Integer.toString(random.nextInt(300) * 7_654_321, 36)).append(' ');
    }
    return Arrays.copyOf(words.toString().getBytes(UTF_8), size);
  }

  /** From empty to several blocks, and one that does not compress. */
  static List<byte[]> chunks() {
    List<byte[]> all = new ArrayList<>();
    for (int size : new int[] {0, 1, 100, 65_536, MOST_BYTES}) {
      all.add(text(size, size));
    }
    all.add(new byte[70_000]);
    new Random(1).nextBytes(all.get(all.size() - 1));
    return all;
  }

  static ByteBuffer direct(byte[] content) {
    return ByteBuffer.allocateDirect(content.length).put(content).flip();
  }

  static DeviceChunks upload(List<byte[]> chunks) {
    return DeviceChunks.copyOf(chunks.stream().map(ByteBuffer::wrap).toList());
  }

  static byte[][] download(DeviceChunks chunks) {
    return IntStream.range(0, chunks.count())
        .mapToObj(i -> chunks.get(i).toArray())
        .toArray(byte[][]::new);
  }

  private static Step<byte[], byte[]> reading(Step<InputStream, InputStream> open) {
    return stream -> {
      try (InputStream input = open.apply(new ByteArrayInputStream(stream))) {
        return input.readAllBytes();
      }
    };
  }

  private static Library streamed(String description, Step<OutputStream, OutputStream> writer,
      Step<InputStream, InputStream> reader) {
    return new Library(description, plain -> {
      ByteArrayOutputStream stream = new ByteArrayOutputStream();
      try (OutputStream output = writer.apply(stream)) {
        output.write(plain);
      }
      return stream.toByteArray();
    }, reading(reader));
  }
}
