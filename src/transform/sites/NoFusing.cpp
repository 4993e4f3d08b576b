#include "transform/sites/NoFusing.h"

#include <algorithm>

#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"
#include "transform/sites/Reach.h"
#include "tree/KernelSource.h"

namespace weft {
namespace {

constexpr std::string_view unfusedMark = "WEFT_UNFUSED";

// GCC inlines a function that has this attribute only into one that has it too, so it is left out where the
// processor can't fuse anyway.
constexpr std::string_view unfusedMacros = R"c(#ifndef WEFT_UNFUSED
/* Every version of a tuned function gives the same bits, so none fuses multiply-adds. */
#if defined __clang__
#define WEFT_UNFUSED
#define WEFT_UNFUSED_BODY _Pragma("clang fp contract(off)")
#elif defined __FP_FAST_FMA || defined __FP_FAST_FMAF
#define WEFT_UNFUSED __attribute__((optimize("fp-contract=off")))
#define WEFT_UNFUSED_BODY
#else
#define WEFT_UNFUSED
#define WEFT_UNFUSED_BODY
#endif
#endif)c";

bool areMarksNeeded(const SourceFile& file) {
  // A kernel's results are those that its device gives.
  if (isKernelSource(file.path())) return false;
  bool needed = file.command().language != Language::Java;
  for (const std::string& flag : file.command().flags) {
    if (flag == "-ffast-math" || flag == "-Ofast") needed = false;
    if (flag == "-fno-fast-math") needed = true;
    if (flag.starts_with("-ffp-contract=")) needed = flag == "-ffp-contract=on";
  }
  return needed;
}

bool mayBeReal(const Type* type) {
  return type && (type->kind == Type::Kind::Floating || type->kind == Type::Kind::Dependent ||
                  type->kind == Type::Kind::Other);
}

/// GCC turns a division by a power of two into a multiplication, and pow(x, 2) too.
bool multipliesReals(const Node& node) {
  if (node.kind == Kind::Call)
    return nameOf(node).starts_with("pow") || nameOf(node).find("_mul_p") != std::string_view::npos;
  if (node.kind != Kind::Binary || (!node.text.starts_with('*') && !node.text.starts_with('/'))) return false;
  return std::ranges::any_of(node.children(), [](const Node& side) { return mayBeReal(side.type); });
}

bool isLibraryArithmetic(const Node& node) {
  if (node.kind != Kind::Call) return false;
  const std::string_view name = nameOf(node);
  const Symbol* callee = node.symbol;
  if (callee && !(callee->isSystem && callee->isDefined)) return false;
  if (name == "inner_product" || name == "transform_reduce" || name == "lerp") return true;
  if (!callee || node.tree->universe->language != Language::Cpp || name.starts_with('_')) return false;
  if (!callee->qualifiedName.starts_with("std::"))
    return callee->owner && !callee->qualifiedName.starts_with('_');
  return std::ranges::any_of(node.subtree(), [](const Node& part) {
    const std::string_view type = part.type ? std::string_view(part.type->canonical->spelling) : "";
    return type.find("std::complex<") != std::string_view::npos ||
           type.find("std::valarray<") != std::string_view::npos;
  });
}

bool cannotBeMarked(const Node& node) {
  return isLibraryArithmetic(node) || (multipliesReals(node) && node.ancestor(Kind::Lambda));
}

void markUnfused(Program& program, const Node& function) {
  const Node* body = function.child(Role::Body);
  if (body->kind == Kind::Try) body = body->child(Role::Body);
  const std::string bodyMark = std::string(unfusedMark) + "_BODY";
  if (program.textOf(function).find(bodyMark) != std::string::npos) return;
  const Offset name = qualifierOf(function).begin;
  const Offset brace = openingOf(*body).begin;
  EditPlan plan;
  plan.insert({name, function.name.end}, Side::Before, std::string(unfusedMark) + " ");
  addEdit(plan, {brace, brace + 1}, Side::After, " " + bodyMark, layer::closest);
  program.apply(*function.tree, plan);
}

void markReached(Program& program, const Handle& handle) {
  if (program.isGone(handle)) return;
  const Node& known = program.node(handle);
  // A tuner's dispatch and weft's marks compute nothing, and the candidates are asked about by themselves.
  const auto mayCompute = [](std::string_view text) {
    return !withoutSpace(text).starts_with("WEFT_") && text.find("weft_enter") == std::string_view::npos;
  };
  const Node& code =
      program.isEdited(*known.tree, known.range, mayCompute) ? program.freshNode(handle) : known;

  std::vector<const Node*> parts = functionsReachedFrom(program, code);
  parts.push_back(&code);
  // A tuner's own arithmetic, in a metric or a scenario, is no part of any result.
  const auto holds = [&](bool (*wanted)(const Node&)) {
    return [&program, wanted](const Node* part) {
      return std::ranges::any_of(
          part->subtree(), [&](const Node& node) { return wanted(node) && !program.originOf(node).hidden; });
    };
  };
  if (std::ranges::any_of(parts, holds(cannotBeMarked)))
    return program.requireCompileFlag("-ffp-contract=off");
  if (std::ranges::none_of(parts, holds(multipliesReals))) return;

  program.declareOnUse(std::string(unfusedMark), std::string(unfusedMacros));
  for (const Node* part : parts) {
    const Node* function = ownerFunctionOf(*part);
    const bool multiplies = holds(multipliesReals)(part) ||
                            std::ranges::any_of(functionsReachedFrom(program, *part), holds(multipliesReals));
    if (!function || !multiplies) continue;
    try {
      markUnfused(program, *function);
    } catch (const Refusal&) {
      // The function is made by a macro that can't be expanded in place.
      program.requireCompileFlag("-ffp-contract=off");
    }
  }
}

}  // namespace

void forbidFusing(Program& program, const Handle& code) {
  if (areMarksNeeded(code.file())) program.atFinish([&program, code] { markReached(program, code); });
}

void forbidFusing(Program& program, const Node& code) { forbidFusing(program, program.handleOf(code)); }

}  // namespace weft
