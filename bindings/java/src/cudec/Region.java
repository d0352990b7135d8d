package cudec;

import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;

/** Part of a direct buffer or of a {@code byte[]}, which is what the native library can reach. */
record Region(Object base, int offset, int length) {
  /** The largest array that every JVM allows. */
  static final int MAX_BYTES = Integer.MAX_VALUE - 8;

  static final Region EMPTY = toRead(ByteBuffer.allocate(0));

  /** What remains in it. */
  static Region toRead(ByteBuffer buffer) {
    ByteBuffer own = buffer.slice(); // whose bounds no other thread can move
    if (own.isDirect()) {
      return new Region(own, 0, own.capacity());
    }
    if (own.hasArray()) {
      return new Region(own.array(), own.arrayOffset(), own.capacity());
    }
    byte[] copy = new byte[own.capacity()];
    own.get(copy);
    return new Region(copy, 0, copy.length);
  }

  static Region toWrite(ByteBuffer buffer) {
    if (buffer.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    return toRead(buffer);
  }

  static byte[] newArray(long size) {
    if (size > MAX_BYTES) {
      throw new CodecException("size_limit", 0);
    }
    return new byte[(int) size];
  }
}
