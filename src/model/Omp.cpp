// OpenMP directives and their clauses.
#include "model/Families.h"
#include "model/Lines.h"
#include "transform/code/Tokens.h"

namespace weft::model {
namespace {

struct OmpClause {
  std::string name;
  std::optional<std::string> argument;
};

struct OmpDirective {
  std::string kind;
  std::vector<OmpClause> clauses;

  explicit OmpDirective(const Call& c) {
    const std::string text = pragmaOf(c);
    const std::vector<CodeToken> tokens = tokensOf(text);
    for (std::size_t i = 1; i < tokens.size(); ++i) {
      if (!tokens[i].isWord()) continue;
      const bool hasArgument = i + 1 < tokens.size() && tokens[i + 1].text == "(";
      const bool continuesKind =
          clauses.empty() && !hasArgument &&
          tokens[i].is({"for", "simd", "sections", "loop", "teams", "distribute", "parallel", "data", "enter",
                        "exit", "master", "masked", "taskloop", "target", "point"});
      const bool namesKind = i == 1 || continuesKind;
      if (namesKind) kind.append(i == 1 ? "" : " ").append(tokens[i].text);
      // The name in `critical(name)` is a clause without a name of its own.
      if (!namesKind || hasArgument) clauses.push_back({namesKind ? "" : std::string(tokens[i].text)});
      if (!hasArgument) continue;
      const std::size_t close = std::min(closingBracket(tokens, i + 1), tokens.size() - 1);
      clauses.back().argument = withoutSpace(
          text.substr(tokens[i + 1].range.end, tokens[close].range.begin - tokens[i + 1].range.end));
      i = close;
    }
  }

  void store(const Call& c) const {
    std::string text = "omp " + kind;
    for (const OmpClause& clause : clauses)
      text += (clause.name.empty() ? "" : " ") + clause.name +
              (clause.argument ? "(" + *clause.argument + ")" : "");
    setPragma(c, text);
  }

  std::optional<std::string> argumentOf(std::string_view name) const {
    const auto found = std::ranges::find(clauses, name, &OmpClause::name);
    return found == clauses.end() ? std::nullopt : found->argument;
  }

  /// Replaces the clauses of that name whose argument starts with `prefix`, or removes them.
  OmpDirective& set(std::string_view name, const std::optional<OmpClause>& clause,
                    std::string_view prefix = {}) {
    const auto matches = [&](const OmpClause& each) {
      return each.name == name && (prefix.empty() || withoutSpace(each.argument.value_or("").substr(
                                                         0, each.argument.value_or("").find(':'))) == prefix);
    };
    const auto place = std::ranges::find_if(clauses, matches) - clauses.begin();
    std::erase_if(clauses, matches);
    if (clause) clauses.insert(clauses.begin() + place, *clause);
    return *this;
  }
};

/// `modifiers: kind, chunk`
struct OmpSchedule {
  std::vector<std::string> modifiers;
  std::optional<std::string> kind;
  std::optional<std::string> chunk;

  explicit OmpSchedule(const Call& c) {
    std::string text = OmpDirective(c).argumentOf("schedule").value_or("");
    if (text.starts_with("monotonic") || text.starts_with("nonmonotonic") || text.starts_with("simd")) {
      modifiers = splitAtCommas(text.substr(0, text.find(':')));
      text.erase(0, text.find(':') + 1);
    }
    const std::vector<std::string> parts = splitAtCommas(text);
    if (!parts.empty()) kind = parts[0];
    if (parts.size() > 1) chunk = parts[1];
  }

  void store(const Call& c) const {
    if (!kind) throw Error("this directive has no schedule yet", "set scheduleKind first");
    const std::string text =
        (modifiers.empty() ? "" : joinedWith(modifiers, ", ") + ": ") + *kind + (chunk ? ", " + *chunk : "");
    OmpDirective(c).set("schedule", OmpClause{"schedule", text}).store(c);
  }
};

Entry clauseEntry(std::string_view name, std::string_view clause, std::string_view setter, bool isList) {
  const auto get = [clause, isList](Call& c) {
    const OmpDirective directive(c);
    if (!isList) return c.toValue(directive.argumentOf(clause));
    std::vector<std::string> all;
    for (const OmpClause& each : directive.clauses)
      for (const std::string& item : splitAtCommas(each.name == clause ? each.argument.value_or("") : ""))
        all.push_back(item);
    return c.toValue(all);
  };
  const auto set = [clause](Call& c) {
    const std::string argument = joinedWith(c.codes(0), ", ");
    OmpDirective(c)
        .set(clause,
             argument.empty() ? std::nullopt : std::optional(OmpClause{std::string(clause), argument}))
        .store(c);
    return Value{};
  };
  return attribute(name, isList ? "string[]" : "string | undefined",
                   isList ? "The variables of that clause." : "The argument of that clause.",
                   Run(std::function(get)))
      .writable(Run(std::function(set)), setter);
}

/// Each reduction's operator and variables.
std::vector<std::pair<std::string, std::string>> reductionsOf(const Call& c) {
  std::vector<std::pair<std::string, std::string>> found;
  for (const OmpClause& clause : OmpDirective(c).clauses)
    if (const std::string text = clause.argument.value_or(""); clause.name == "reduction")
      found.emplace_back(withoutSpace(text.substr(0, text.find(':'))), text.substr(text.find(':') + 1));
  return found;
}

void addOmpSchedule(Table& table) {
  table.add("omp", {
                       attribute("scheduleKind", "string | undefined", "Such as `static` or `dynamic`.",
                                 [](Call& c) { return OmpSchedule(c).kind; })
                           .writable(
                               [](Call& c) {
                                 OmpSchedule schedule(c);
                                 schedule.kind = c.text(0);
                                 schedule.store(c);
                               },
                               "setScheduleKind"),
                       attribute("scheduleChunkSize", "string | undefined", "The schedule's chunk size.",
                                 [](Call& c) { return OmpSchedule(c).chunk; })
                           .writable(
                               [](Call& c) {
                                 OmpSchedule schedule(c);
                                 schedule.chunk = c.has(0) ? std::optional(c.code(0)) : std::nullopt;
                                 schedule.store(c);
                               },
                               "setScheduleChunkSize"),
                       attribute("scheduleModifiers", "string[]", "Such as `monotonic`.",
                                 [](Call& c) { return OmpSchedule(c).modifiers; })
                           .writable(
                               [](Call& c) {
                                 OmpSchedule schedule(c);
                                 schedule.modifiers = c.codes(0);
                                 schedule.store(c);
                               },
                               "setScheduleModifiers"),
                   });
}

}  // namespace

void addOmp(Table& table) {
  table.add(
      "omp",
      {
          attribute("kind", "string", "The directive, such as `parallel for`.",
                    [](Call& c) { return OmpDirective(c).kind; })
              .writable(
                  [](Call& c) {
                    OmpDirective directive(c);
                    directive.kind = c.text(0);
                    directive.store(c);
                  },
                  "setKind"),
          attribute("clauseKinds", "string[]", "The names of its clauses.",
                    [](Call& c) {
                      std::vector<std::string> names;
                      for (const OmpClause& clause : OmpDirective(c).clauses)
                        if (!clause.name.empty() && std::ranges::find(names, clause.name) == names.end())
                          names.push_back(clause.name);
                      return names;
                    }),
          query("hasClause", "boolean", "Whether it has that clause.", {{"name", "string"}},
                [](Call& c) {
                  return std::ranges::count(OmpDirective(c).clauses, c.text(0), &OmpClause::name) > 0;
                }),
          action("setClause", "void", "Sets any clause.",
                 {{"name", "string"}, {"argument", "string | number", true}},
                 [](Call& c) {
                   OmpDirective(c)
                       .set(c.text(0),
                            OmpClause{c.text(0), c.has(1) ? std::optional(c.code(1)) : std::nullopt})
                       .store(c);
                 }),
          action("removeClause", "void", "Removes it.", {{"name", "string"}},
                 [](Call& c) { OmpDirective(c).set(c.text(0), std::nullopt).store(c); }),
          clauseEntry("numThreads", "num_threads", "setNumThreads", false),
          clauseEntry("procBind", "proc_bind", "setProcBind", false),
          clauseEntry("default", "default", "setDefault", false),
          clauseEntry("collapse", "collapse", "setCollapse", false),
          clauseEntry("ordered", "ordered", "setOrdered", false),
          clauseEntry("private", "private", "setPrivate", true),
          clauseEntry("firstprivate", "firstprivate", "setFirstprivate", true),
          clauseEntry("lastprivate", "lastprivate", "setLastprivate", true),
          clauseEntry("shared", "shared", "setShared", true),
          clauseEntry("copyin", "copyin", "setCopyin", true),
          attribute("reductionKinds", "string[]", "The operators of its reductions.",
                    [](Call& c) {
                      std::vector<std::string> kinds;
                      for (const auto& [kind, variables] : reductionsOf(c)) kinds.push_back(kind);
                      return kinds;
                    }),
          query("reduction", "string[]", "The variables reduced with that operator.", {{"kind", "string"}},
                [](Call& c) {
                  std::vector<std::string> all;
                  for (const auto& [kind, variables] : reductionsOf(c))
                    for (const std::string& variable : splitAtCommas(kind == c.text(0) ? variables : ""))
                      all.push_back(variable);
                  return all;
                })
              .alias("getReduction"),
          action("setReduction", "void", "Sets them.", {{"kind", "string"}, {"variables", "string[]"}},
                 [](Call& c) {
                   OmpDirective(c)
                       .set("reduction",
                            OmpClause{"reduction", c.text(0) + " : " + joinedWith(c.codes(1), ", ")},
                            c.text(0))
                       .store(c);
                 }),
      });
  addOmpSchedule(table);
}

}  // namespace weft::model
