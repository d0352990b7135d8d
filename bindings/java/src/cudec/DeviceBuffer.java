package cudec;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Bytes on the GPU that is current for the calling thread. Use after {@link #close} throws
 * {@link IllegalStateException}.
 */
public final class DeviceBuffer implements AutoCloseable {
  final Resource memory;
  private final long offset;
  private final long size;
  private final boolean owns;
  private volatile boolean closed;

  private DeviceBuffer(Resource memory, long offset, long size, boolean owns) {
    this.memory = memory;
    this.offset = offset;
    this.size = size;
    this.owns = owns;
  }

  /** Whether this machine has a GPU and a driver. */
  public static boolean isGpuAvailable() {
    return Native.hasGpu();
  }

  /** Its content is undefined. */
  public static DeviceBuffer allocate(long size) {
    return new DeviceBuffer(
        new Resource("buffer", Native.allocate(size), Native::release), 0, size, true);
  }

  /** A copy of what remains in {@code source}, whose position stays. */
  public static DeviceBuffer copyOf(ByteBuffer source) {
    ByteBuffer own = source.slice();
    DeviceBuffer made = allocate(own.capacity());
    made.copyFrom(own);
    return made;
  }

  /**
   * A view of another library's memory, such as cuDF's. It trusts the address: the memory must be
   * there for as long as the view is used.
   */
  public static DeviceBuffer wrap(long address, long size) {
    if (size < 0) {
      throw new IllegalArgumentException("the size is negative");
    }
    return new DeviceBuffer(new Resource("buffer", address, unused -> {}), 0, size, true);
  }

  /** Valid until it is closed, or no longer reachable. */
  public long address() {
    if (closed) {
      throw new IllegalStateException("the buffer is closed");
    }
    return memory.address() + offset;
  }

  public long size() {
    return size;
  }

  /** A view, which closes with this buffer's memory. Closing the view leaves that open. */
  public DeviceBuffer slice(long from, long length) {
    address();
    Objects.checkFromIndexSize(from, length, size);
    return new DeviceBuffer(memory, offset + from, length, false);
  }

  /** Copies what remains in {@code source} to the front. Its position stays. */
  public void copyFrom(ByteBuffer source) {
    Region from = Region.toRead(source);
    if (from.length() > size) {
      throw new BufferOverflowException();
    }
    try (Lease lease = new Lease()) {
      lease.hold(memory);
      Native.upload(address(), from.base(), from.offset(), from.length());
    }
  }

  /** Copies all of it to {@code target}, whose position moves past it. */
  public void copyTo(ByteBuffer target) {
    Region to = Region.toWrite(target);
    if (size > to.length()) {
      throw new BufferOverflowException();
    }
    try (Lease lease = new Lease()) {
      lease.hold(memory);
      Native.download(address(), to.base(), to.offset(), (int) size);
    }
    target.position(target.position() + (int) size);
  }

  public byte[] toArray() {
    byte[] copy = Region.newArray(size);
    copyTo(ByteBuffer.wrap(copy));
    return copy;
  }

  @Override
  public void close() {
    closed = true;
    if (owns) {
      memory.close();
    }
  }
}
