package cudec;

/** A CUDA call failed: there is no GPU, or its memory is full, or it has had a fault. */
public final class GpuException extends RuntimeException {
  private static final long serialVersionUID = 1;

  GpuException(String message) {
    super(message);
  }
}
