package cudec;

import java.util.ArrayList;
import java.util.List;

/** Keeps resources alive for one native call, even if another thread closes them. */
final class Lease implements AutoCloseable {
  private final List<Resource> held = new ArrayList<>();

  /** Returns its address, or throws if it is closed. */
  long hold(Resource resource) {
    long address = resource.acquire();
    held.add(resource);
    return address;
  }

  @Override
  public void close() {
    held.forEach(Resource::release);
  }
}
