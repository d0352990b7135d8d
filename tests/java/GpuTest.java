import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cudec.Codec;
import cudec.CodecException;
import cudec.DeviceBuffer;
import cudec.DeviceChunks;
import cudec.GpuException;
import cudec.NvcompJni;
import java.io.IOException;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuTest {
  private static final long PER_THREAD_STREAM = 2;

  private final List<byte[]> plain = Samples.chunks();

  @BeforeAll
  static void needsAGpu() {
    assumeTrue(DeviceBuffer.isGpuAvailable());
  }

  @ParameterizedTest
  @MethodSource("Samples#libraries")
  void eachReadsWhatTheOtherWrites(Samples.Library library) throws IOException {
    List<byte[]> theirs = new ArrayList<>();
    for (byte[] chunk : plain) {
      theirs.add(library.writer().apply(chunk));
    }
    try (Codec codec = Codec.of(library.description());
        DeviceChunks streams = Samples.upload(theirs);
        DeviceChunks decoded = codec.decompress(streams);
        DeviceChunks ours = codec.compress(decoded)) {
      assertArrayEquals(plain.toArray(), Samples.download(decoded));
      for (int i = 0; i < plain.size(); ++i) {
        assertArrayEquals(plain.get(i), library.reader().apply(ours.get(i).toArray()));
      }
    }
  }

  @Test
  void aBadChunkIsNamedAndTheOthersDecode() {
    try (Codec codec = Codec.of("shuffle:4,gzip")) {
      List<byte[]> streams = new ArrayList<>(plain.stream().map(codec::compress).toList());
      streams.set(3, Arrays.copyOf(streams.get(3), 500));
      try (DeviceChunks input = Samples.upload(streams);
          DeviceChunks output =
              DeviceChunks.allocate(plain.stream().mapToLong(each -> each.length).toArray())) {
        CodecException error = assertThrows(
            CodecException.class, () -> codec.decompress(input, output, PER_THREAD_STREAM));
        assertEquals("chunk 3: truncated", error.getMessage());
        assertArrayEquals(plain.get(4), output.get(4).toArray());
      }
    }
  }

  @Test
  void chunksOfAnySizeAndNumberGoUp() {
    List<byte[]> chunks = IntStream.of(9 << 20, 5, 9 << 20, (17 << 20) + 1, 0, 33)
        .mapToObj(size -> Samples.text(size, size)).toList();
    try (DeviceChunks all = Samples.upload(chunks);
        DeviceChunks none = Samples.upload(List.of());
        Codec codec = Codec.of("leb128:u8,lz4-block");
        DeviceChunks packed = codec.compress(all);
        DeviceChunks again = codec.decompress(packed);
        DeviceChunks nothing = codec.decompress(none)) {
      assertArrayEquals(chunks.toArray(), Samples.download(again));
      assertEquals(0, nothing.count());
    }
  }

  @Test
  void threadsShareACodecWhoseScratchGrows() {
    try (Codec codec = Codec.of("shuffle:4,zstd")) {
      IntStream.rangeClosed(1, 24).parallel().forEach(turn -> {
        List<byte[]> chunks =
            IntStream.range(0, turn * turn).mapToObj(i -> Samples.text(4000 * turn, i)).toList();
        try (DeviceChunks all = Samples.upload(chunks);
            DeviceChunks packed = codec.compress(all);
            DeviceChunks again = DeviceChunks.allocate(all.sizes())) {
          assertArrayEquals(all.sizes(), codec.decompress(packed, again, PER_THREAD_STREAM));
          assertArrayEquals(chunks.toArray(), Samples.download(again));
        }
      });
    }
  }

  @Test
  void misuseThrows() {
    DeviceBuffer buffer = DeviceBuffer.copyOf(Samples.direct(new byte[] {1, 2, 3}));
    DeviceBuffer slice = buffer.slice(1, 2);
    assertArrayEquals(new byte[] {2, 3}, slice.toArray());
    assertThrows(IndexOutOfBoundsException.class, () -> buffer.slice(2, 2));
    assertThrows(BufferOverflowException.class, () -> slice.copyFrom(ByteBuffer.allocate(3)));
    assertThrows(BufferOverflowException.class, () -> buffer.copyTo(ByteBuffer.allocateDirect(2)));
    assertThrows(GpuException.class, () -> DeviceChunks.allocate(1L << 50));
    try (Codec codec = Codec.of("zstd"); DeviceChunks view = DeviceChunks.of(List.of(slice));
        DeviceChunks two = DeviceChunks.allocate(99, 99)) {
      assertThrows(IllegalArgumentException.class, () -> codec.compress(view, two, 0));
      codec.compress(view).close();
      buffer.close();
      assertThrows(IllegalStateException.class, slice::toArray);
      assertThrows(IllegalStateException.class, () -> codec.compress(view));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theRawCallsRoundTripAndReportABadChunk(boolean lz4) throws IOException {
    int count = plain.size();
    long largest = plain.stream().mapToLong(each -> each.length).max().orElseThrow();
    long[] bounds = new long[count];
    Arrays.fill(bounds, lz4 ? NvcompJni.batchedLZ4CompressGetMaxOutputChunkSize(largest)
                            : NvcompJni.batchedZstdCompressGetMaxOutputChunkSize(largest));
    long packing = lz4 ? NvcompJni.batchedLZ4CompressGetTempSize(count, largest)
                       : NvcompJni.batchedZstdCompressGetTempSize(count, largest);
    long unpacking = lz4 ? NvcompJni.batchedLZ4DecompressGetTempSize(count, largest)
                         : NvcompJni.batchedZstdDecompressGetTempSize(count, largest);
    Compress compress = lz4 ? NvcompJni::batchedLZ4CompressAsync : NvcompJni::batchedZstdCompressAsync;
    Measure measure =
        lz4 ? NvcompJni::batchedLZ4GetDecompressSizeAsync : NvcompJni::batchedZstdGetDecompressSizeAsync;
    Decompress decompress =
        lz4 ? NvcompJni::batchedLZ4DecompressAsync : NvcompJni::batchedZstdDecompressAsync;

    try (DeviceChunks input = Samples.upload(plain);
        DeviceChunks packed = DeviceChunks.allocate(bounds);
        DeviceChunks output = DeviceChunks.allocate(input.sizes());
        DeviceBuffer inputs = addresses(input);
        DeviceBuffer streams = addresses(packed);
        DeviceBuffer outputs = addresses(output);
        DeviceBuffer inputSizes = numbers(input.sizes());
        DeviceBuffer packedSizes = numbers(new long[count]);
        DeviceBuffer outputSizes = numbers(new long[count]);
        DeviceBuffer temp = DeviceBuffer.allocate(Math.max(packing, unpacking))) {
      compress.call(inputs.address(), inputSizes.address(), largest, count, temp.address(), packing,
          streams.address(), packedSizes.address(), 0);
      NvcompJni.await(count, temp.address(), 0);
      long size = ByteBuffer.wrap(packedSizes.toArray()).order(ByteOrder.nativeOrder()).getLong(24);
      assertArrayEquals(plain.get(3), Samples.libraries().get(lz4 ? 0 : 1).reader()
          .apply(packed.get(3).slice(0, size).toArray()));

      measure.call(streams.address(), packedSizes.address(), outputSizes.address(), count, 0);
      assertArrayEquals(inputSizes.toArray(), outputSizes.toArray());
      Runnable decode = () -> {
        decompress.call(streams.address(), packedSizes.address(), outputSizes.address(), count,
            temp.address(), unpacking, outputs.address(), 0);
        NvcompJni.awaitFilled(outputSizes.address(), count, temp.address(), 0);
      };
      decode.run();
      assertArrayEquals(plain.toArray(), Samples.download(output));

      packed.get(4).copyFrom(ByteBuffer.allocate(100));
      assertEquals(4, assertThrows(CodecException.class, decode::run).index());
      packedSizes.slice(32, 8).copyFrom(ByteBuffer.allocate(8));
      assertEquals("size_mismatch", assertThrows(CodecException.class, decode::run).reason());
    }
  }

  private interface Compress {
    void call(long a, long b, long c, long d, long e, long f, long g, long h, long i);
  }

  private interface Measure {
    void call(long a, long b, long c, long d, long e);
  }

  private interface Decompress {
    void call(long a, long b, long c, long d, long e, long f, long g, long h);
  }

  private static DeviceBuffer numbers(long[] values) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * values.length).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(values);
    return DeviceBuffer.copyOf(bytes);
  }

  private static DeviceBuffer addresses(DeviceChunks chunks) {
    return numbers(
        IntStream.range(0, chunks.count()).mapToLong(i -> chunks.get(i).address()).toArray());
  }
}
