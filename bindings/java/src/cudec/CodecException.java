package cudec;

/** A chunk or a message is corrupt, or does not fit its output. */
public final class CodecException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final long index;

  CodecException(String reason, long index) {
    super("chunk " + index + ": " + reason);
    this.reason = reason;
    this.index = index;
  }

  /** The name of cudec's cause, such as {@code truncated} or {@code output_full}. */
  public String reason() {
    return reason;
  }

  /** Of the first such chunk in its batch. */
  public long index() {
    return index;
  }
}
