import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cudec.ArrowBatch;
import cudec.CodecException;
import cudec.DeviceBuffer;
import cudec.DeviceChunks;
import cudec.ProtobufDecoder;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProtobufTest {
  // Within ArrowSchema, ArrowArray and ArrowDeviceArray.
  private static final int SCHEMA_NAME = 8;
  private static final int SCHEMA_CHILD_COUNT = 32;
  private static final int SCHEMA_CHILDREN = 40;
  private static final int NULL_COUNT = 8;
  private static final int BUFFERS = 40;
  private static final int CHILDREN = 48;
  private static final int DEVICE_TYPE = 88;

  /** message Row { optional int64 id = 1; optional string tag = 2; } */
  private static final byte[] DESCRIPTORS = nested(1, nested(1, "row.proto".getBytes(UTF_8)),
      nested(4, nested(1, "Row".getBytes(UTF_8)), field("id", 1, 3), field("tag", 2, 9)));

  private static final List<ByteBuffer> ROWS = List.of(ByteBuffer.wrap(new byte[] {8, 5}),
      ByteBuffer.wrap(new byte[] {8}), Samples.direct(new byte[] {18, 1, 'x', 8, 7}));

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void messagesBecomeArrowsStructs(boolean onGpu) throws ReflectiveOperationException {
    assumeTrue(!onGpu || DeviceBuffer.isGpuAvailable());
    ProtobufDecoder decoder =
        ProtobufDecoder.of(DESCRIPTORS, "Row", List.of("id"), ProtobufDecoder.Option.NULL_BAD_ROWS);
    ArrowBatch batch;
    try (decoder; DeviceChunks rows = onGpu ? DeviceChunks.copyOf(ROWS) : null) {
      batch = onGpu ? decoder.decode(rows) : decoder.decode(ROWS);
    }
    try (batch) {
      assertEquals(List.of(3L, 1L), List.of(batch.rowCount(), batch.badRowCount()));
      assertEquals(1, at(batch.schemaAddress() + SCHEMA_CHILD_COUNT));
      long name = at(at(at(batch.schemaAddress() + SCHEMA_CHILDREN)) + SCHEMA_NAME);
      assertEquals('d' << 8 | 'i', at(name) & 0xffffff);
      assertEquals(1, at(batch.arrayAddress() + NULL_COUNT));
      assertEquals(onGpu ? 2 : 1, (int) at(batch.arrayAddress() + DEVICE_TYPE));
      long ids = at(at(at(at(batch.arrayAddress() + CHILDREN)) + BUFFERS) + 8);
      assertEquals(List.of(5L, 7L), List.of(valueAt(ids, onGpu), valueAt(ids + 16, onGpu)));
    }
    assertThrows(IllegalStateException.class, batch::arrayAddress);
    assertThrows(IllegalStateException.class, () -> decoder.decode(ROWS));
  }

  @Test
  void badInputThrowsWithItsCause() {
    try (ProtobufDecoder decoder = ProtobufDecoder.of(DESCRIPTORS, "Row", List.of());
        ArrowBatch empty = decoder.decode(List.of())) {
      assertEquals(0, empty.rowCount());
      assertEquals("chunk 1: truncated",
          assertThrows(CodecException.class, () -> decoder.decode(ROWS)).getMessage());
    }
    assertTrue(assertThrows(IllegalArgumentException.class,
        () -> ProtobufDecoder.of(DESCRIPTORS, "Column", List.of())).getMessage().contains("Column"));
    assertThrows(
        IllegalArgumentException.class, () -> ProtobufDecoder.of(new byte[] {10}, "Row", List.of()));
  }

  private static byte[] nested(int number, byte[]... parts) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    List.of(parts).forEach(content::writeBytes);
    return ByteBuffer.allocate(2 + content.size())
        .put((byte) (number << 3 | 2)).put((byte) content.size()).put(content.toByteArray()).array();
  }

  private static byte[] field(String name, int number, int type) {
    return nested(
        2, nested(1, name.getBytes(UTF_8)), new byte[] {24, (byte) number, 32, 1, 40, (byte) type});
  }

  private static long valueAt(long address, boolean onGpu) throws ReflectiveOperationException {
    if (!onGpu) {
      return at(address);
    }
    try (DeviceBuffer view = DeviceBuffer.wrap(address, 8)) {
      return ByteBuffer.wrap(view.toArray()).order(ByteOrder.nativeOrder()).getLong();
    }
  }

  /** Java 17 has no other way to read an address. */
  private static long at(long address) throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    return (long) unsafe.getMethod("getLong", long.class).invoke(instance.get(null), address);
  }
}
