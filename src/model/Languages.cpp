#include "model/Languages.h"

#include <fmt/core.h>

#include <set>

#include "model/Entry.h"
#include "transform/java/Members.h"

namespace weft::model {
namespace {

const std::set<std::string_view> actionsOnlyForJava = {"newClass",         "newInterface",  "newField",
                                                       "newMethod",        "addImport",     "addInterface",
                                                       "extractInterface", "extractToField"};

/// Any other action is for C and C++ alone, so that a new one never writes C into a Java file.
const std::set<std::string_view> actionsForAll = {
    // Edits
    "insert",
    "insertBefore",
    "insertAfter",
    "insertBegin",
    "insertEnd",
    "insertReturn",
    "replaceWith",
    "detach",
    "toComment",
    "clear",
    "rebuild",
    "extract",
    "callThroughVariable",
    // Declarations
    "addFile",
    "addGlobal",
    "addLocal",
    "addField",
    "addMethod",
    "addParam",
    "addArg",
    "clone",
    "removeInit",
    // Setters
    "setArg",
    "setBody",
    "setCond",
    "setElse",
    "setInit",
    "setLeft",
    "setName",
    "setParam",
    "setParams",
    "setParamsFromStrings",
    "setParamType",
    "setReturnType",
    "setRight",
    "setStep",
    "setStorageClass",
    "setText",
    "setThen",
    "setType",
    // The tuner
    "specialize",
    // Loop recipes
    "unroll",
    "peel",
    "normalize",
    "version",
    "split",
    "interchange",
    "permute",
    "tile",
    "unrollAndJam",
    "fission",
    "fuse",
    "shift",
    "skew",
    "replaceScalars",
    "reuse",
    "expandScalar",
};

void checkLanguageOf(std::string_view action, const Program& program) {
  const bool isJava = java::isJavaProgram(program);
  if (actionsForAll.contains(action) || isJava == actionsOnlyForJava.contains(action)) return;
  throw Refusal(
      fmt::format("can't use '{}' here: it exists only for {}", action, isJava ? "C and C++" : "Java"), {},
      isJava ? "docs/java.md lists what there is for Java" : "test for the language with $file.isJava");
}

}  // namespace

void restrictToLanguages(Table& table) {
  for (auto& [name, type] : table.byName)
    for (Member& member : type.members) {
      if (member.kind != Member::Kind::Action || !member.run || actionsForAll.contains(member.name)) continue;
      member.run = [action = member.name, run = std::move(member.run)](
                       Program& program, const JoinPoint& self, std::span<const Value> arguments) {
        checkLanguageOf(action, program);
        return run(program, self, arguments);
      };
    }
  table.addFunctions(
      {query("checkLanguage", "void",
             "Refuses unless the action or module of that name exists for the program's language.",
             {{"name", "string"}}, [](Call& c) { checkLanguageOf(c.text(0), c.program); })});
}

}  // namespace weft::model
