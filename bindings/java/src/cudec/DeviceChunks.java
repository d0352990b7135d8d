package cudec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A batch of chunks on the GPU, with the table by which a kernel finds them. It can be the input of
 * several calls at once, or the output of one.
 */
public final class DeviceChunks implements AutoCloseable {
  private static final int ALIGNMENT = 16;
  private static final int STAGING_BYTES = 16 << 20;

  private final List<DeviceBuffer> chunks;
  private final Set<Resource> memories;
  private final DeviceBuffer owned; // or null
  private final long maxSize;

  /** The address of each chunk, the size of each, and room for the result of each. */
  private final DeviceBuffer table;

  private DeviceChunks(List<DeviceBuffer> chunks, DeviceBuffer owned) {
    this.chunks = chunks;
    this.owned = owned;
    this.memories = chunks.stream().map(each -> each.memory).collect(Collectors.toSet());
    this.maxSize = chunks.stream().mapToLong(DeviceBuffer::size).max().orElse(0);
    ByteBuffer entries =
        ByteBuffer.allocate(Math.multiplyExact(16, count())).order(ByteOrder.nativeOrder());
    chunks.forEach(each -> entries.putLong(each.address()));
    chunks.forEach(each -> entries.putLong(each.size()));
    this.table = DeviceBuffer.allocate(2L * entries.capacity());
    table.copyFrom(entries.flip());
  }

  /** A view of those buffers. Closing it leaves them open. */
  public static DeviceChunks of(List<DeviceBuffer> buffers) {
    return new DeviceChunks(List.copyOf(buffers), null);
  }

  /** Chunks of those sizes, in one allocation. Their content is undefined. */
  public static DeviceChunks allocate(long... sizes) {
    long[] own = sizes.clone();
    long total = 0;
    for (long size : own) {
      if (size < 0) {
        throw new IllegalArgumentException("a size is negative");
      }
      if (size > Long.MAX_VALUE - ALIGNMENT - total) {
        throw new GpuException("out of memory");
      }
      total += padded(size);
    }
    DeviceBuffer all = DeviceBuffer.allocate(total);
    DeviceBuffer[] parts = new DeviceBuffer[own.length];
    long at = 0;
    for (int i = 0; i < own.length; at += padded(own[i++])) {
      parts[i] = all.slice(at, own[i]);
    }
    try {
      return new DeviceChunks(List.of(parts), all);
    } catch (RuntimeException error) {
      all.close();
      throw error;
    }
  }

  /** Copies of what remains in each buffer. Their positions stay. */
  public static DeviceChunks copyOf(List<ByteBuffer> buffers) {
    List<ByteBuffer> own = buffers.stream().map(ByteBuffer::slice).toList();
    DeviceChunks made = allocate(own.stream().mapToLong(ByteBuffer::capacity).toArray());
    // Short chunks go up together, since each copy has a fixed cost.
    ByteBuffer staged = ByteBuffer.allocate((int) Math.min(made.owned.size(), STAGING_BYTES));
    long at = 0;
    for (ByteBuffer each : own) {
      long size = padded(each.capacity());
      if (size > staged.remaining()) {
        at += made.upload(at, staged.flip());
        staged.clear();
      }
      if (size > staged.remaining()) {
        at += padded(made.upload(at, each));
      } else {
        staged.put(staged.position(), each, 0, each.capacity());
        staged.position(staged.position() + (int) size);
      }
    }
    made.upload(at, staged.flip());
    return made;
  }

  public int count() {
    return chunks.size();
  }

  /** A view of one chunk. */
  public DeviceBuffer get(int index) {
    table.address();
    DeviceBuffer chunk = chunks.get(index);
    return chunk.slice(0, chunk.size());
  }

  public long[] sizes() {
    return chunks.stream().mapToLong(DeviceBuffer::size).toArray();
  }

  @Override
  public void close() {
    table.close();
    if (owned != null) {
      owned.close();
    }
  }

  long maxSize() {
    return maxSize;
  }

  /** Returns the address of the table. */
  long holdIn(Lease lease) {
    memories.forEach(lease::hold);
    return lease.hold(table.memory);
  }

  /** The same chunks, cut to those sizes. Their memory becomes the result's. */
  DeviceChunks cutTo(long[] sizes) {
    DeviceBuffer[] parts = new DeviceBuffer[sizes.length];
    Arrays.setAll(parts, i -> chunks.get(i).slice(0, sizes[i]));
    DeviceChunks cut = new DeviceChunks(List.of(parts), owned);
    table.close();
    return cut;
  }

  private int upload(long at, ByteBuffer source) {
    owned.slice(at, source.remaining()).copyFrom(source);
    return source.remaining();
  }

  private static long padded(long size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  }
}
