package weft.frontend;

import java.util.ArrayList;
import java.util.List;

/** A node of src/tree/Node.h in the making. Kinds, roles and flags go by their names there. */
final class Node {
  final String kind;
  final List<Node> children = new ArrayList<>();
  String role = "None";
  String flags = "";
  int begin;
  int end;
  Tokens.Span name;
  /** Numbers in the catalog; 0 is none. */
  int type;
  int converted;
  int symbol;
  String text = "";
  Long constant;

  Node(String kind, int begin, int end) {
    this.kind = kind;
    this.begin = begin;
    this.end = end;
  }

  Node flag(String flag, boolean isSet) {
    if (isSet) flags = flags.isEmpty() ? flag : flags + " " + flag;
    return this;
  }

  Node flag(String flag) {
    return flag(flag, true);
  }

  Node text(String value) {
    text = value;
    return this;
  }

  /** Leaves out null, and what javac made up, which has no text of its own. */
  Node add(String childRole, Node child) {
    int free = children.isEmpty() ? begin : children.get(children.size() - 1).end;
    if (child == null || child.begin < free || child.end <= child.begin || child.end > end) return this;
    child.role = childRole;
    children.add(child);
    return this;
  }
}
