import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.github.luben.zstd.Zstd;
import cudec.Codec;
import cudec.CodecException;
import cudec.CodecOptions;
import cudec.DeviceBuffer;
import cudec.GpuException;
import cudec.NvcompJni;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HostTest {
  private final byte[] plain = Samples.text(20_000, 1);

  @ParameterizedTest
  @MethodSource("Samples#libraries")
  void eachReadsWhatTheOtherWrites(Samples.Library library) throws IOException {
    for (int level : new int[] {1, 4}) {
      try (Codec codec = Codec.of(library.description(), CodecOptions.DEFAULTS.withLevel(level))) {
        for (byte[] chunk : Samples.chunks()) {
          assertArrayEquals(chunk, library.reader().apply(codec.compress(chunk)));
          assertArrayEquals(chunk, codec.decompress(library.writer().apply(chunk)));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("Samples#libraries")
  void damageThrowsOrStaysWithinTheOutput(Samples.Library library) throws IOException {
    byte[] stream = library.writer().apply(plain);
    Random random = new Random(2);
    int refused = 0;
    try (Codec codec = Codec.of(library.description())) {
      for (int i = 0; i < 100; ++i) {
        byte[] damaged = Arrays.copyOf(stream, stream.length - i % 2 * random.nextInt(100));
        damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
        ByteBuffer output = ByteBuffer.allocateDirect(plain.length + 1).limit(plain.length);
        try {
          codec.decompress(Samples.direct(damaged), output);
        } catch (CodecException error) {
          assertEquals(0, output.position());
          ++refused;
        }
        assertEquals(0, output.clear().get(plain.length));
      }
    }
    assertTrue(refused > 25);
  }

  @Test
  void buffersOfEveryKindKeepTheirBounds() {
    try (Codec codec = Codec.of("delta:u32,shuffle:4,zstd")) {
      byte[] stream = codec.compress(plain);
      ByteBuffer padded = ByteBuffer.allocate(stream.length + 9).put(5, stream);
      for (ByteBuffer whole :
          List.of(padded, padded.asReadOnlyBuffer(), Samples.direct(padded.array()))) {
        for (ByteBuffer room :
            List.of(ByteBuffer.allocate(30_000), ByteBuffer.allocateDirect(30_000))) {
          ByteBuffer input = whole.slice(2, stream.length + 3).position(3);
          assertEquals(plain.length, codec.decompressedSize(input));
          assertEquals(plain.length, codec.decompress(input, room.position(7)));
          assertEquals(0, input.remaining());
          assertEquals(ByteBuffer.wrap(plain), room.flip().position(7));
        }
      }
    }
  }

  @Test
  void aChainTakesAChunkAboveTheDefaultLimit() {
    byte[] large = new byte[20 << 20];
    try (Codec codec = Codec.of("leb128:u8,lz4-block")) {
      assertArrayEquals(large, codec.decompress(codec.compress(large)));
    }
  }

  @Test
  void optionsReachTheCodec() {
    CodecOptions options = CodecOptions.DEFAULTS.withDictionary(plain).writingChecksums();
    try (Codec codec = Codec.of("zstd", options);
        Codec careless = Codec.of("zstd", options.skippingChecksums())) {
      byte[] stream = codec.compress(plain);
      assertTrue(stream.length < 100);
      assertArrayEquals(plain, Zstd.decompress(stream, plain, plain.length));
      stream[stream.length - 1] ^= 1;
      assertEquals("checksum_mismatch",
          assertThrows(CodecException.class, () -> codec.decompress(stream)).reason());
      assertArrayEquals(plain, careless.decompress(stream));
    }
  }

  @Test
  void aBadArgumentThrowsWithItsCause() {
    assertTrue(assertThrows(IllegalArgumentException.class, () -> Codec.of("zstd,\uD83D\uDE00"))
        .getMessage().contains("\uD83D\uDE00"));
    assertThrows(IllegalArgumentException.class, () -> Codec.of("zstd\0gzip"));
    assertThrows(IllegalArgumentException.class,
        () -> Codec.of("zstd", CodecOptions.DEFAULTS.withLevel(10)));
    assertThrows(NullPointerException.class, () -> Codec.of(null));
    try (Codec codec = Codec.of("lz4-block"); Codec reader = Codec.of("lz4-parquet")) {
      ByteBuffer input = Samples.direct(plain);
      assertThrows(UnsupportedOperationException.class, () -> reader.compress(plain));
      assertThrows(IllegalArgumentException.class, () -> codec.maxCompressedSize(-1));
      assertThrows(IllegalArgumentException.class,
          () -> codec.compress(input.slice(0, 100), input.slice(99, 500)));
      assertThrows(ReadOnlyBufferException.class,
          () -> codec.compress(input, ByteBuffer.allocateDirect(30_000).asReadOnlyBuffer()));
      assertEquals("output_full", assertThrows(CodecException.class,
          () -> codec.compress(input, ByteBuffer.allocateDirect(0))).reason());
      assertThrows(NullPointerException.class, () -> codec.compress(input, null));
    }
  }

  @Test
  void closingDuringACallOnlyStopsTheNextOne() throws InterruptedException {
    Codec codec = Codec.of("zstd", CodecOptions.DEFAULTS.withDictionary(new byte[100_000]));
    CountDownLatch busy = new CountDownLatch(1);
    FutureTask<Void> user = new FutureTask<>(() -> {
      for (;; busy.countDown()) {
        assertArrayEquals(plain, codec.decompress(codec.compress(plain)));
      }
    });
    new Thread(() -> {
      user.run();
      busy.countDown();
    }).start();
    busy.await();
    codec.close();
    codec.close();
    assertInstanceOf(
        IllegalStateException.class, assertThrows(ExecutionException.class, user::get).getCause());
  }

  @Test
  void theRawQueriesNeedNoGpu() {
    try (Codec codec = Codec.of("zstd")) {
      assertEquals(
          codec.maxCompressedSize(9999), NvcompJni.batchedZstdCompressGetMaxOutputChunkSize(9999));
    }
    assertThrows(
        IllegalArgumentException.class, () -> NvcompJni.batchedLZ4CompressGetTempSize(-1, 1));
    assertThrows(IllegalArgumentException.class,
        () -> NvcompJni.batchedLZ4DecompressGetTempSize(Long.MAX_VALUE, 1));
  }

  @Test
  void withNoGpuItsMemoryThrows() {
    assumeFalse(DeviceBuffer.isGpuAvailable());
    assertThrows(GpuException.class, () -> DeviceBuffer.allocate(1));
  }
}
