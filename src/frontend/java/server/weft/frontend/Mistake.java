package weft.frontend;

/** Something that the user can mend, and that has no place in a source. */
final class Mistake extends RuntimeException {
  private static final long serialVersionUID = 1;

  final String help;

  Mistake(String message, String help) {
    super(message);
    this.help = help;
  }
}
