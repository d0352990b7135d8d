package cudec;

/**
 * Decoded messages, as one struct array in the structs of Arrow's C interface. A consumer may move
 * either struct out. Closing releases what is left.
 */
public final class ArrowBatch implements AutoCloseable {
  /** The handle, the two addresses, and the two counts. */
  static final int FACTS = 5;

  private final long[] facts;
  private final Resource structs;

  ArrowBatch(long[] facts) {
    this.facts = facts;
    this.structs = new Resource("batch", facts[0], Native::releaseBatch);
  }

  /** Of an {@code ArrowSchema}. It is valid until the batch is closed, or no longer reachable. */
  public long schemaAddress() {
    structs.address();
    return facts[1];
  }

  /** Of an {@code ArrowDeviceArray}, and so also of the {@code ArrowArray} that it begins with. */
  public long arrayAddress() {
    structs.address();
    return facts[2];
  }

  public long rowCount() {
    return facts[3];
  }

  /** How many rows {@link ProtobufDecoder.Option#NULL_BAD_ROWS} has made null. */
  public long badRowCount() {
    return facts[4];
  }

  @Override
  public void close() {
    structs.close();
  }
}
