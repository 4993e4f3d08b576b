// Comments, pragmas and includes.
#include "model/Lines.h"

#include "model/Families.h"
#include "model/Search.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/code/Replace.h"

namespace weft::model {
namespace {

void setLine(const Call& c, const std::string& text) {
  if (auto* detached = held<Detached>(c.self)) {
    detached->tail = text;
    return;
  }
  const Place place = placeOf(c.program, c.self);
  replaceLine(c.program, *place.tree, place.range, text, true);
}

/// The pragma's first `count` words, and the rest.
std::pair<std::string, std::string> splitPragma(const Call& c, std::size_t count) {
  const std::string text = pragmaOf(c);
  const std::vector<CodeToken> tokens = tokensOf(text);
  const std::size_t at = count < tokens.size() ? tokens[count].range.begin : text.size();
  return {std::string(withoutSpace(text.substr(0, at))), text.substr(at)};
}

const Node* pragmaTargetOf(Call& c) {
  Place place = placeOf(c.program, c.self);
  if (!place.tree) return nullptr;
  const Node* next = nodeAfter(*place.tree, place.range);
  const Range upToNext{place.range.end,
                       next ? next->range.begin + 1 : nodeAround(*place.tree, place.range).range.end};
  if ((next && c.program.isGone(c.program.handleOf(*next))) ||
      (!next && c.program.isEdited(*place.tree, upToNext)))
    c.program.freshTree(c.file());
  place = placeOf(c.program, c.self);
  return nodeAfter(*place.tree, place.range);
}

Points targetNodesOf(Call& c) {
  Points found;
  const Points siblings = childrenOf(c.program, *parentOf(c.program, c.self));
  const Offset own = placeOf(c.program, c.self).range.begin;
  for (const JoinPoint& point : siblings) {
    if (placeOf(c.program, point).range.begin <= own) continue;
    if (c.has(0) && isA(*point.type, "pragma") && splitPragma({c.program, point}, 1).first == c.text(0))
      break;
    found.push_back(point);
  }
  return found;
}

const Node* markedBlockOf(Call& c) {
  const Node* target = pragmaTargetOf(c);
  if (target && target->kind == Kind::Block) return target;
  const Place place = placeOf(c.program, c.self);
  throw Error({.message = "a marker must stand just before a block",
               .notes = {{c.program.locationOf(*place.tree, place.range), "this one doesn't"}},
               .help = "use '#pragma lara tag' to name a statement"});
}

std::string commentTextOf(Call& c) {
  const std::string code = codeOf(c.program, c.self);
  return code.substr(2, code.size() - (code.starts_with("/*") ? 4 : 2));
}

void setCommentText(Call& c) {
  std::string text = c.text(0);
  const bool staysBlock = codeOf(c.program, c.self).starts_with("/*") &&
                          text.find("*/") == std::string::npos && !text.ends_with('/');
  for (std::size_t at = 0; !staysBlock && (at = text.find('\n', at)) != std::string::npos;)
    text.insert(++at, "//");
  // A last backslash would take the next line into the comment.
  if (!staysBlock && withoutSpace(text).ends_with('\\')) text += " .";
  setLine(c, staysBlock ? "/*" + text + "*/" : "//" + text);
}

std::string_view includedSpelling(const std::string& line) {
  if (line.starts_with("import"))
    return withoutSpace(
        std::string_view(line).substr(0, line.size() - 1).substr(std::string_view("import").size()));
  const std::size_t open = line.find_first_of("<\"");
  if (open == std::string::npos)
    return withoutSpace(std::string_view(line).substr(line.find_last_of(" \t") + 1));
  return std::string_view(line).substr(open + 1, line.find_first_of(">\"", open + 1) - open - 1);
}

}  // namespace

std::string pragmaOf(const Call& call) { return pragmaText(codeOf(call.program, call.self)); }

void setPragma(const Call& call, const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos) throw Error("a pragma must be one line");
  setLine(call, "#pragma " + text);
}

void addLines(Table& table) {
  table.add(
      "pragma",
      {
          attribute("name", "string", "Its first word.", [](Call& c) { return splitPragma(c, 1).first; })
              .writable([](Call& c) { setPragma(c, c.text(0) + " " + splitPragma(c, 1).second); }, "setName"),
          attribute("content", "string", "The rest.", [](Call& c) { return splitPragma(c, 1).second; })
              .writable([](Call& c) { setPragma(c, splitPragma(c, 1).first + " " + c.text(0)); },
                        "setContent"),
          attribute("target", "any", "The statement or declaration after it, or undefined.", pragmaTargetOf)
              .selectable("joinpoint"),
          query("targetNodes", "Joinpoint[]",
                "All that follows it in its scope, up to any pragma named `endPragma`.",
                {{"endPragma", "string", true}}, targetNodesOf)
              .alias("getTargetNodes"),
      });
  for (const std::string_view type : {"marker", "tag"})
    table.add(type, {attribute("id", "string", "The name that it gives.",
                               [](Call& c) { return splitPragma(c, 2).second; })});
  table.add("marker",
            {attribute("contents", "Scope", "The block that it names.", markedBlockOf).selectable("scope")});
  table.add("comment", {attribute("text", "string", "Without its `//` or `/* */`.", commentTextOf)
                            .writable(setCommentText, "setText")});
  table.add("include",
            {
                attribute("name", "string", "Without its quotes or brackets.",
                          [](Call& c) { return std::string(includedSpelling(codeOf(c.program, c.self))); }),
                attribute("isAngled", "boolean", "Whether it is in angle brackets.",
                          [](Call& c) { return codeOf(c.program, c.self).find('<') != std::string::npos; }),
            });
}

}  // namespace weft::model
