package cudec;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.LongConsumer;

/**
 * Something native. It is freed once it is closed and no call is using it, or else when it is
 * collected.
 */
final class Resource {
  private static final Cleaner CLEANER = Cleaner.create();

  private final String name;
  private final long address;
  private final Cleaner.Cleanable cleanable;
  private int users;
  private boolean closed;

  Resource(String name, long address, LongConsumer free) {
    this.name = name;
    this.address = address;
    this.cleanable = CLEANER.register(this, () -> free.accept(address));
  }

  /** Throws if it is closed. Native calls take their address from a {@link Lease}. */
  synchronized long address() {
    if (closed) {
      throw new IllegalStateException("the " + name + " is closed");
    }
    return address;
  }

  synchronized long acquire() {
    long held = address();
    ++users;
    return held;
  }

  synchronized void release() {
    if (--users == 0 && closed) {
      cleanable.clean();
    }
    Reference.reachabilityFence(this);
  }

  synchronized void close() {
    closed = true;
    if (users == 0) {
      cleanable.clean();
    }
  }
}
