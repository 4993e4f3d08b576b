#include "model/Reference.h"

#include <fmt/core.h>

#include "model/Table.h"
#include "transform/code/Tokens.h"

namespace weft::model {
namespace {

std::string parameterList(const Member& member, bool withTypes) {
  std::vector<std::string> parts;
  parts.reserve(member.parameters.size());
  for (const Parameter& each : member.parameters)
    parts.push_back(fmt::format("{}{}{}{}", each.name, each.optional ? "?" : "", withTypes ? ": " : "",
                                withTypes ? each.type : ""));
  return "(" + joinedWith(parts, ", ") + ")";
}

std::string inTableCell(std::string_view text) {
  std::string cell;
  for (const char c : text) cell.append(c == '|' ? "\\" : "").push_back(c);
  return cell;
}

std::string memberTable(const std::vector<Member>& members) {
  std::string rows;
  for (const Member& member : members) {
    const bool isCalled = member.kind != Member::Kind::Attribute;
    std::string meaning(member.summary);
    for (const std::string_view alias : member.aliases)
      meaning += fmt::format("{} `{}`{}", alias == member.aliases.front() ? " Also" : "", alias,
                             alias == member.aliases.back() ? "." : ",");
    const char* use = member.kind == Member::Kind::Action ? "action" : member.set ? "writable" : "";
    rows += fmt::format("| `{}{}` | {} | `{}` | {} |\n", member.name,
                        isCalled ? parameterList(member, false) : "", use, inTableCell(member.type),
                        inTableCell(meaning));
  }
  return rows.empty() ? "" : "\n| Member | | Gives | Meaning |\n|---|---|---|---|\n" + rows;
}

std::string sectionOf(const JoinPointType& type) {
  std::string text = fmt::format("\n### {}\n\n{} Class `{}`", type.name, type.summary, type.className);
  if (type.parent) text += fmt::format(", extends [{0}](#{0})", type.parent->name);
  if (!type.defaultAttribute.empty())
    text += fmt::format("; a bare filter compares `{}`", type.defaultAttribute);
  std::vector<std::string> selects;
  selects.reserve(type.selects.size());
  for (const Select& select : type.selects)
    selects.push_back(select.name == select.type ? fmt::format("`{}`", select.name)
                                                 : fmt::format("`{}` ({})", select.name, select.type));
  return text + ".\n" + (selects.empty() ? "" : "\nSelects: " + joinedWith(selects, ", ") + ".\n") +
         memberTable(type.members);
}

std::string declarationsOfMembers(const std::vector<Member>& members) {
  std::string text;
  for (const Member& member : members) {
    std::vector<std::string_view> names{member.name};
    names.insert(names.end(), member.aliases.begin(), member.aliases.end());
    for (const std::string_view name : names) {
      std::string summary(member.summary);
      for (std::size_t at = 0; (at = summary.find("*/", at)) != std::string::npos;)
        summary.insert(++at, "\\");
      text += fmt::format("  /** {} */\n  ", summary);
      if (member.kind != Member::Kind::Attribute)
        text += fmt::format("{}{}: {};\n", name, parameterList(member, true), member.type);
      else if (member.set)
        text += fmt::format("get {0}(): {1};\n  set {0}(value: any);\n", name, member.type);
      else
        text += fmt::format("readonly {}: {};\n", name, member.type);
    }
  }
  return text;
}

}  // namespace

std::string referencePage() {
  std::string page = R"(# Join points

<!-- Generated from src/model by `make reference`. -->

A join point is a part of the program that a strategy can select, ask about and change. Each type also has
the selects and members of the type that it extends. A select that is named after a type finds it at any depth,
in the order of the source. `stmt` leaves out loops, `if` statements and blocks.
[Actions](actions.md) says where inserted code goes, and what is refused.

## Types
)";
  for (const JoinPointType* type : joinPointTypes()) page += sectionOf(*type);
  return page +
         "\n## Functions\n\nThose that make types and new code are the methods of "
         "`clava.ClavaJoinPoints`.\n" +
         memberTable(freeFunctions());
}

std::string typeDeclarations() {
  std::string text =
      "// The join point classes, for editors. Generated from src/model by `make reference`.\n";
  for (const JoinPointType* type : joinPointTypes()) {
    text += fmt::format("\n/** {} */\ndeclare class {}{}{} {{\n", type->summary, type->className,
                        type->parent ? " extends " : "", type->parent ? type->parent->className : "");
    if (!type->parent)
      text += "  /** Sets a writable attribute. */\n  def(name: string, value: unknown): void;\n";
    text += declarationsOfMembers(type->members) + "}\n";
  }
  return text + "\n/** The model's functions of no join point. */\ninterface ModelFunctions {\n" +
         declarationsOfMembers(freeFunctions()) + "}\n";
}

}  // namespace weft::model
