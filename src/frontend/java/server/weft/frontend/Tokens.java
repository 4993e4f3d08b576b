package weft.frontend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** What javac's trees leave out: the comments, and the tokens around a node. Each sign is a token of its own. */
final class Tokens {
  final List<Span> comments = new ArrayList<>();
  /** The text with its Unicode escapes translated, and where each of its characters is written. */
  private final String text;
  private final int[] places;
  /** In `text`. */
  private int[] begins = new int[256];
  private int[] ends = new int[256];
  private int count;

  /** Positions in a source's text. */
  record Span(int begin, int end) {}

  Tokens(String written) {
    places = new int[written.length() + 1];
    text = translate(written);
    for (int at = 0, end; at < text.length(); at = end) {
      end = endOfToken(at);
      if (text.startsWith("//", at) || text.startsWith("/*", at)) {
        comments.add(new Span(places[at], places[end]));
      } else if (text.charAt(at) > ' ') {
        add(at, end);
      }
    }
  }

  private String translate(String written) {
    StringBuilder translated = new StringBuilder(written.length());
    boolean isEscaped = false;
    for (int at = 0; at < written.length(); ) {
      places[translated.length()] = at;
      char next = written.charAt(at++);
      boolean escapes = next == '\\' && !isEscaped;
      isEscaped = escapes;
      if (escapes && written.startsWith("u", at)) {
        while (written.startsWith("u", at)) at++;
        next = 0;
        for (int end = Math.min(at + 4, written.length()); at < end; at++) {
          next = (char) (next * 16 + Character.digit(written.charAt(at), 16));
        }
        isEscaped = false;
      }
      translated.append(next);
    }
    places[translated.length()] = written.length();
    return translated.toString();
  }

  private int endOfToken(int begin) {
    char first = text.charAt(begin);
    int at = begin + 1;
    if (text.startsWith("//", begin)) {
      while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') at++;
    } else if (text.startsWith("/*", begin)) {
      at = text.indexOf("*/", begin + 2);
      at = at < 0 ? text.length() : at + 2;
    } else if (first == '"' || first == '\'') {
      String quote = text.startsWith("\"\"\"", begin) ? "\"\"\"" : String.valueOf(first);
      at = begin + quote.length();
      while (at < text.length() && !text.startsWith(quote, at)) at += text.charAt(at) == '\\' ? 2 : 1;
      at = Math.min(at + quote.length(), text.length());
    } else if (isWordPart(first)) {
      while (at < text.length() && isWordPart(text.charAt(at))) at++;
    }
    return at;
  }

  private static boolean isWordPart(char unit) {
    return unit > ' ' && (Character.isJavaIdentifierPart(unit) || Character.isSurrogate(unit));
  }

  private void add(int begin, int end) {
    if (count == begins.length) {
      begins = Arrays.copyOf(begins, 2 * count);
      ends = Arrays.copyOf(ends, 2 * count);
    }
    begins[count] = begin;
    ends[count++] = end;
  }

  /** The number of the first token that begins at or after the position. */
  int from(int position) {
    int low = 0;
    for (int high = count; low < high; ) {
      int middle = (low + high) >>> 1;
      if (begin(middle) < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The number of the last token that begins before the position. */
  int before(int position) {
    return from(position) - 1;
  }

  int begin(int token) {
    return places[begins[token]];
  }

  int end(int token) {
    return places[ends[token]];
  }

  Span span(int first, int last) {
    return new Span(begin(first), end(last));
  }

  String spelling(int token) {
    return token >= 0 && token < count ? text.substring(begins[token], ends[token]) : "";
  }

  boolean is(int token, char sign) {
    return token >= 0 && token < count && text.charAt(begins[token]) == sign;
  }

  /** The `{` that the `}` closes. */
  int opening(int closing) {
    int token = closing;
    for (int depth = 1; depth > 0; ) depth += is(--token, '}') ? 1 : is(token, '{') ? -1 : 0;
    return token;
  }

  /** The tokens between a word and the sign that follows it, joined. */
  String wordsBetween(String word, char sign) {
    int token = 0;
    while (token < count && (!spelling(token).equals(word) || is(token - 1, '.'))) token++;
    StringBuilder words = new StringBuilder();
    while (++token < count && !is(token, sign)) words.append(spelling(token));
    return words.toString();
  }

  void addIdentifiersTo(Set<String> identifiers) {
    for (int token = 0; token < count; token++) {
      if (Character.isJavaIdentifierStart(text.codePointAt(begins[token]))) identifiers.add(spelling(token));
    }
  }

  boolean isInComment(int position) {
    for (Span comment : comments) {
      if (comment.begin() <= position && position < comment.end()) return true;
    }
    return false;
  }
}
