#include "transform/offload/Offload.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/Dependences.h"
#include "analysis/Liveness.h"
#include "program/Program.h"
#include "transform/code/Layout.h"
#include "transform/code/Reindent.h"
#include "transform/loops/Guard.h"
#include "transform/offload/KernelPrinter.h"
#include "transform/sites/NoFusing.h"

namespace weft {
namespace {

/// A loop whose iterations become one dimension of work-items.
struct ItemLoop {
  const NestLoop* loop;
  Affine firstCounter, count;
  std::int64_t step;
};

const Node& loneStatementIn(const Node& body) {
  const auto children = body.children();
  const bool isLone =
      body.kind == Kind::Block && !children.empty() && std::next(children.begin()) == children.end();
  return isLone ? loneStatementIn(*children.begin()) : body;
}

/// The name of an array or a struct counts as written where a part of it is.
bool assignsVariable(const Node& node) {
  if (node.kind != Kind::Name || !node.is(Flag::Written)) return false;
  const Type::Kind kind = node.type->kind;
  return kind != Type::Kind::Array && kind != Type::Kind::Sequence && kind != Type::Kind::Record;
}

bool writesVariable(const Node& code, const Symbol* variable) {
  return std::ranges::any_of(
      code.subtree(), [&](const Node& node) { return node.symbol == variable && assignsVariable(node); });
}

class OffloadWriter {
public:
  OffloadWriter(Program& program, const Node& loop)
      : root_(loop), plan_(modelNest(program, {&loop})), nest_(*plan_.nest), printing_(program, plan_) {}

  /// The statements that set `flag`.
  std::string write(const std::string& flag, const std::string& indentation) {
    items_.push_back(itemLoopOf(root_));
    findInnerItemLoops();
    const Guard guard = guardOfAreas(indentation);
    KernelPrinter printer(nest_, ownVariables());
    const std::string kernel = kernelText(printer, guard.context);

    std::vector<std::string> counts, areas, lines;
    for (const ItemLoop& item : items_ | std::views::reverse)
      counts.push_back(fmt::format("WEFT_CAST_(weft_integer, {})",
                                   printing_.speller.number(item.count, guard.context).text));
    std::map<int, std::pair<std::string, std::string>> limits = guard.limits;
    for (const KernelPrinter::Array& array : printer.arrays) {
      const auto [begin, end] = limits.extract(array.area).mapped();
      areas.push_back(fmt::format("{{{}, {}, WEFT_ADDRESS_({}), {}, {:d}, {:d}}}", begin, end, array.origin,
                                  array.element->size, array.element->kind == Type::Kind::Floating,
                                  nest_.areas[array.area].isWritten));
    }
    for (const auto& [area, limit] : limits) {
      if (nest_.areas[area].isWritten)
        throw Obstacle("it writes '" + nest_.areas[area].origin.arrayName() +
                       "', which is no array of numbers");
      areas.push_back(fmt::format("{{{}, {}, 0, 0, 0, 0}}", limit.first, limit.second));
    }
    if (std::ranges::none_of(printer.arrays,
                             [&](const auto& array) { return nest_.areas[array.area].isWritten; }))
      throw Obstacle("it writes no array");

    const std::string inner = printing_.deeper(indentation), next = "\n" + printing_.deeper(inner);
    std::string source;
    for (const auto line : std::views::split(kernel, '\n'))
      source += fmt::format("{}\"{}\\n\"", next, std::string_view(line.begin(), line.end()));
    const auto list = [&](const char* type, const std::string& name, const std::vector<std::string>& items) {
      lines.push_back(fmt::format("__extension__ const {} {}[] = {{{}{}}};", type, name, next,
                                  fmt::join(items, "," + next)));
    };
    const std::string nest = printing_.freshName("nest"), countsName = printing_.freshName("counts"),
                      areasName = printing_.freshName("areas"), valuesName = printing_.freshName("values");
    lines.push_back(fmt::format("__extension__ const weft_cl_nest {} = {{{},{}{:d}, {:d}, {:d}}};", nest,
                                source, next, printer.usesDouble, printer.usesFloat, printer.dividesFloats));
    list("weft_integer", countsName, counts);
    list("weft_cl_area", areasName, areas);
    list("weft_word", valuesName, printer.values);
    lines.push_back(fmt::format("{} = weft_cl_offload(&{}, {}, {}, {}, {}, {}, {});", flag, nest, countsName,
                                counts.size(), areasName, areas.size(), valuesName, printer.values.size()));
    return fmt::format("if ({}) {{\n{}{}\n{}}}", guard.test.empty() ? "1" : guard.test, inner,
                       fmt::join(lines, "\n" + inner), indentation);
  }

private:
  const Node& body() const { return *items_.back().loop->node->child(Role::Body); }

  ItemLoop itemLoopOf(const Node& node) const {
    const int index = nest_.loopAt(node);
    if (node.kind != Kind::For || index < 0 || !nest_.loops[index].counterValue ||
        !nest_.loops[index].counter)
      throw Obstacle("it is no 'for' loop with an integer counter");
    const NestLoop& loop = nest_.loops[index];
    for (const Dependence& dependence : nest_.dependences)
      for (const DependenceSummary& summary : summarize(nest_, dependence, dependence.pairs))
        if (summary.carrier == index)
          throw Obstacle("its iterations depend on each other",
                         describe(nest_, dependence, dependence.pairs));
    if (const Node* condition = node.child(Role::Condition);
        condition && writesVariable(*condition, loop.counter))
      throw Obstacle("its condition changes its counter");
    const Node& inside = *node.child(Role::Body);
    for (const Node& part : node.descendants()) {
      const bool changes = part.kind == Kind::Variable || (part.kind == Kind::Name && part.is(Flag::Written));
      if (changes && inside.contains(part) == (part.symbol == loop.counter))
        throw Obstacle("only its header may change its counter, and nothing else",
                       {{&part, "this is changed"}});
    }
    if (const std::vector<const Node*> jumps = jumpsOutOf(node);
        !jumps.empty() || std::ranges::any_of(jumpsOutOf(inside),
                                              [](const Node* jump) { return jump->kind != Kind::Continue; }))
      throw Obstacle("it may be left early");

    const Affine variable = Affine::variable(loop.variable);
    const Affine first = loop.domain.minimum(variable, names::varies),
                 last = loop.domain.maximum(variable, names::varies);
    Set box = (variable >= first) & (variable <= last);
    if (!items_.empty()) box &= items_.back().loop->domain;
    const Affine start = loop.counterValue->substituted(loop.variable, first);
    const std::optional<std::int64_t> step =
        (loop.counterValue->substituted(loop.variable, variable + 1) - *loop.counterValue)
            .given(loop.domain)
            .constant();
    if (!step || !box.implies(loop.domain) || std::ranges::any_of(start.variables(), names::varies))
      throw Obstacle("its iterations are not evenly spaced");
    return {&loop, start, last - first + 1, *step};
  }

  void findInnerItemLoops() {
    try {
      while (items_.size() < 3) items_.push_back(itemLoopOf(loneStatementIn(body())));
    } catch (const Obstacle&) {
      // That statement runs inside each work-item.
      return;
    }
  }

  std::set<const Symbol*> ownVariables() const {
    std::set<const Symbol*> own;
    for (const ItemLoop& item : items_) own.insert(item.loop->counter);
    for (const Node& node : root_.descendants()) {
      if (!assignsVariable(node) || declares(root_, *node.symbol)) continue;
      const Symbol& variable = *node.symbol;
      const bool isCarried = writesVariable(body(), &variable) && readsIncomingValue(body(), variable);
      if (isCarried || escapes(variable, root_) || isLiveAfter(root_, variable))
        throw Obstacle(fmt::format("'{}' {}", variable.name,
                                   isCarried ? "carries a value from one iteration to the next"
                                             : "may be read after the loop"),
                       {{&node, "it is written here"}});
      own.insert(&variable);
    }
    return own;
  }

  Guard guardOfAreas(const std::string& indentation) {
    Set known;
    for (const NestParameter& parameter : nest_.parameters) {
      printing_.speller.define(parameter.name, parameter.text, parameter.type);
      known &= rangeOf(parameter);
    }
    std::set<int> shared;
    for (const Access& access : nest_.accesses) {
      const Path& path = access.path;
      if (access.privateIndex >= 0 || path.root == Path::Root::Nowhere) continue;
      if (path.variable && path.steps.empty() &&
          (declares(root_, *path.variable) || !escapes(*path.variable, root_)))
        continue;
      if (access.area < 0) throw Obstacle("it is not known what memory it uses", {{access.node, "here"}});
      const Area& area = nest_.areas[access.area];
      if (!area.unguardable.empty() || !area.rows.empty())
        throw Obstacle(
            area.rows.empty() ? area.unguardable : "a kernel can't have an array of pointers to rows",
            {{access.node, "here"}});
      shared.insert(access.area);
    }
    printing_.areAreasApart = true;
    return measureAreas(printing_, known, shared, items_.back().loop->domain.without(names::varies),
                        indentation);
  }

  std::string kernelText(KernelPrinter& printer, const Set& context) {
    const std::string code = printer.statement(body(), "  ");
    std::string start;
    std::set<const Symbol*> declared;
    for (size_t at = 0; at < items_.size(); ++at) {
      const ItemLoop& item = items_[items_.size() - 1 - at];
      const auto onHost = [&](const Affine& number) {
        return printer.value(printing_.speller.number(number, context).text, nullptr, root_);
      };
      const std::string count = onHost(item.count), first = onHost(item.firstCounter);
      start += fmt::format(
          "  if (get_global_id({0}) >= {1}) return;\n  {2} = {3} + {4} * (long)get_global_id({0});\n", at,
          count, printer.declaration(*item.loop->counter, root_), first, item.step);
      declared.insert(item.loop->counter);
    }
    for (const Node& node : body().subtree())
      if (assignsVariable(node) && !declares(root_, *node.symbol) && declared.insert(node.symbol).second)
        start += "  " + printer.declaration(*node.symbol, node) + ";\n";

    std::string parameters, prologue;
    for (const KernelPrinter::Array& array : printer.arrays) {
      parameters += fmt::format("__global char *restrict {0}_bytes, long {0}_offset, ", array.name);
      prologue += fmt::format("  __global {0} *const {1} = (__global {0} *)({1}_bytes + {1}_offset);\n",
                              printer.typeName(array.element, root_), array.name);
    }
    for (const std::string& declaration : printer.valueDeclarations) prologue += "  " + declaration + "\n";
    return fmt::format(
        "{}#pragma OPENCL FP_CONTRACT OFF\n__kernel void weft_nest({}__constant ulong *values) {{\n{}{}  do "
        "{} while (0);\n}}",
        printer.usesDouble ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", parameters, prologue,
        start, body().kind == Kind::Block ? code : "{ " + code + " }");
  }

  const Node& root_;
  NestPlan plan_;
  const Nest& nest_;
  Printing printing_;
  /// From the outside in.
  std::vector<ItemLoop> items_;
};

}  // namespace

void offloadLoop(Program& program, const Handle& handle, const std::string& onFailure) {
  program.nodeToEdit(handle);
  const Node& loop = program.freshNode(handle);
  try {
    for (const std::string& flag : handle.file().command().flags)
      if (flag == "-fwrapv" || flag == "-fno-strict-overflow" || flag == "-mfpmath=387" || flag == "-m32")
        throw Obstacle("a device doesn't compute as " + flag + " asks");
    renewAnalysisBudget();
    const std::string outer = program.indentationAt(*loop.tree, loop.range.begin),
                      step = indentationStep(program, loop);
    const std::string inner = outer + step, deepest = inner + step, flag = program.freshName("offloaded");
    const std::string attempt = OffloadWriter(program, loop).write(flag, inner);
    program.declareOnUse("weft_cl_offload", "#include <weft/opencl.h>");
    const Range whole = wholeExtentOf(loop);
    EditPlan plan;
    plan.wrap(
        whole,
        Snippet::hidden(fmt::format("{{\n{0}int {1} = 0;\n{0}{2}\n{0}if (!{1}) {{\n{3}{4}", inner, flag,
                                    attempt, deepest, onFailure.empty() ? "" : onFailure + "\n" + deepest)),
        Snippet::hidden(fmt::format("\n{}}}\n{}}}", inner, outer)));
    planReindent(plan, *loop.tree, loop.range, outer, deepest);
    program.apply(*loop.tree, plan);
  } catch (const Obstacle& obstacle) {
    refuse(program, "offload this loop", obstacle, "docs/opencl.md lists what can be offloaded");
  }
  if (program.isTryingOut()) return;
  forbidFusing(program, handle);
  program.requireRuntime();
}

}  // namespace weft
