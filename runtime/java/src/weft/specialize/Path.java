package weft.specialize;

/**
 * A way from a parameter or a static field to a value.
 *
 * @param step A {@link Parameter}, a {@link Linker.Field}, an index as an Integer, or {@link #LENGTH}.
 */
record Path(Path parent, Object step) {
  static final Object LENGTH = "length";

  /** The receiver, if any, is the first. */
  record Parameter(int index) {}

  static Path ofParameter(int index) {
    return new Path(null, new Parameter(index));
  }

  Path then(Object next) {
    return new Path(this, next);
  }
}
