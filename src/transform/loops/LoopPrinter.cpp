#include "transform/loops/LoopPrinter.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "transform/loops/Independence.h"
#include "transform/loops/Kernel.h"
#include "transform/loops/LoopBounds.h"
#include "transform/loops/Packs.h"
#include "transform/loops/ThreadPrinter.h"
#include "tree/Tree.h"

namespace weft {
namespace {

using FormulaOp = Formula::Operation;

std::size_t sizeOfFormula(const Formula& formula) {
  std::size_t size = 1;
  for (const Formula& operand : formula.operands) size += sizeOfFormula(operand);
  return size;
}

bool isPlainFormula(const Formula& formula) {
  return formula.operation < FormulaOp::FloorDivide && std::ranges::all_of(formula.operands, isPlainFormula);
}

/// Copies each group of statements that stand side by side, once for each jammed iteration.
void jamBodies(PlanNode& node, const LoopHeader& jammed) {
  if (node.header.condition && node.header.condition->variables().contains(jammed.variable))
    node.restrict(*std::exchange(node.header.condition, Set()));
  std::vector<PlanNode> body;
  for (auto next = node.body.begin(); next != node.body.end();) {
    if (next->isLoop()) {
      jamBodies(body.emplace_back(*next++), jammed);
      continue;
    }
    const auto end =
        std::find_if(next, node.body.end(), [](const PlanNode& child) { return child.isLoop(); });
    for (int offset = 0; offset < jammed.jam; ++offset)
      for (auto leaf = next; leaf != end; ++leaf) {
        PlanNode& copy = body.emplace_back(*leaf);
        copy.substitute(jammed.variable,
                        Affine::variable(jammed.variable) + (jammed.descends ? -offset : offset));
        copy.jamOffsets[jammed.variable] = offset;
      }
    next = end;
  }
  node.body = std::move(body);
}

class LoopWriter {
public:
  LoopWriter(Printing& printing, const LoopMarker& mark, LeafPrinter leafPrinter = {})
      : printing_(printing), speller_(printing.speller), mark_(mark), leafPrinter_(std::move(leafPrinter)) {}

  Statements body(const PlanNode& node, const Surroundings& around, const Registers& registers = {}) {
    std::vector<int> undeclared = node.storage;
    if (leafPrinter_ && node.isInnermost()) return leafIn(node.body.front(), around);
    Statements code = registers.atStart;
    const std::map<const Node*, int> filledOutside = printing_.filled;
    code += fillPacks(printing_, node, around);
    for (auto next = node.body.begin(); next != node.body.end();) {
      if (next->header.condition) {
        const auto other = next + 1;
        const bool hasElse = other != node.body.end() && other->header.condition &&
                             other->header.condition->implies(~*next->header.condition) &&
                             (*other->header.condition | *next->header.condition).isEverything();
        code += branch(*next, hasElse ? &*other : nullptr, around);
        next += hasElse ? 2 : 1;
        continue;
      }
      const auto end =
          std::find_if(next, node.body.end(), [](const PlanNode& child) { return child.isLoop(); });
      code += next == end ? separatedLoop(*next, around)
                          : printStatements(printing_, {next, end}, around, registers, node, undeclared);
      next = next == end ? next + 1 : end;
    }
    code += registers.atEnd;
    printing_.filled = filledOutside;
    Statements all;
    for (const int index : undeclared) {
      const Storage& storage = printing_.storage[index];
      if (storage.isOuterVariable || storage.length || code.empty()) continue;
      std::int64_t copies = 1;
      for (const auto& [variable, factor] : storage.jams) copies *= factor;
      for (const ValueBlock& block : storage.blocks) copies *= block.size;
      all.add(speller_.unset(storage.variable->variable->type, storage.name,
                             storage.isScalar() ? std::nullopt : std::optional(copies)));
    }
    return all += code;
  }

private:
  /// One `for` that is about to be written.
  struct Run {
    const PlanNode& loop;
    Bound first;
    Bound last;
    Bound end;
    /// Null for `long long`.
    const Type* type;
    /// Its iterations, in the variables of the plan.
    Set inside;
    bool isRemainder = false;
  };

  static int directionOf(const PlanNode& loop) { return loop.header.descends ? -1 : 1; }

  static Set between(const PlanNode& loop, const Affine& first, const Affine& value, const Affine& last) {
    return loop.header.descends ? (value <= first) & (value >= last) : (value >= first) & (value <= last);
  }

  /// The type of the source's counter if every value that the loop takes fits it.
  static const Type* counterType(const PlanNode& loop, const LoopBounds& bounds, const Set& context,
                                 bool runs) {
    const LoopHeader& header = loop.header;
    const Type* type = header.origin->counter->type;
    if (!isInteger(type) || header.strip || header.block) return nullptr;
    const Affine value = Affine::variable(header.variable);
    const bool isCounter =
        header.origin->counterValue && std::ranges::all_of(loop.leaves(), [&](const PlanNode* leaf) {
          return header.variable == header.origin->variable &&
                 leaf->inPlan(*header.origin->counterValue).isPlainly(value);
        });
    if (runs && isCounter && bounds.isExact && type->isSigned && type->size >= sizeof(int)) return type;
    return context.implies(fitsType(bounds.first.value, *type) & fitsType(bounds.end.value, *type)) ? type
                                                                                                    : nullptr;
  }

  /// A parallel loop, and a serial copy for the runs in which threads don't pay.
  Statements threadedLoop(const PlanNode& node, const Surroundings& around) {
    const std::string pays = printing_.doThreadsPay ? "" : threadsPay(printing_, node, around.context);
    if (pays.empty()) return loop(node, around);
    Surroundings inner = around;
    inner.indentation = printing_.deeper(around.indentation);
    const Statements threaded = loop(node, inner);
    PlanNode serial = node;
    serial.header.isParallel = false;
    Statements code;
    code.add(Snippet::hidden("if (" + pays + ") ") + threaded.block(around.indentation, printing_.step) +
             Snippet::hidden(" else " + loop(serial, inner).block(around.indentation, printing_.step)));
    return code;
  }

  Statements leafIn(const PlanNode& leaf, Surroundings around) {
    if (around.context.implies(leaf.domain)) return leafPrinter_(around);
    const std::string test = speller_.condition(leaf.domain, around.context).text,
                      indentation = std::exchange(around.indentation, printing_.deeper(around.indentation));
    around.context = (around.context & leaf.domain).simplified();
    Statements code;
    code.add("if (" + test + ")" + leafPrinter_(around).body(indentation, printing_.step));
    return code;
  }

  Statements branch(const PlanNode& taken, const PlanNode* otherwise, const Surroundings& around) {
    const Set& holds = *taken.header.condition;
    const bool isAlways = around.context.implies(holds), isNever = (around.context & holds).isEmpty();
    Surroundings inner = around;
    inner.indentation = printing_.deeper(around.indentation);
    inner.context = (around.context & holds).simplified();
    const Statements first = isNever ? Statements() : body(taken, inner);
    inner.context = around.context;
    const Statements second = otherwise && !isAlways ? body(*otherwise, inner) : Statements();
    Statements code;
    const auto block = [&](const Statements& part) { return part.block(around.indentation, printing_.step); };
    if (first.empty() && second.empty()) return code;
    if (isAlways || isNever)
      code.add(block(isAlways ? first : second));
    else
      code.add("if (" + speller_.condition(holds, around.context).text + ") " + block(first) +
               (second.empty() ? Snippet() : " else " + block(second)));
    return code;
  }

  Statements separatedLoop(const PlanNode& node, const Surroundings& around) {
    if (node.header.isParallel) return threadedLoop(node, around);
    if (const std::optional<Statements> kernel = printKernel(printing_, node, around)) return *kernel;
    const auto isWhole = [&](const PlanNode& leaf) {
      const NestStatement& statement = printing_.nest.statements[leaf.statement];
      return statement.form != NestStatement::Form::CopyOut && leaf.substitutions.empty() &&
             statement.loops == printing_.nest.statements[node.body.front().statement].loops;
    };
    // Statements that shared a loop in the source keep the conditions that they had there.
    const std::vector<PlanNode> parts = node.isInnermost() && !std::ranges::all_of(node.body, isWhole)
                                            ? separated(node, around.context)
                                            : std::vector<PlanNode>();
    if (parts.empty()) return loop(node, around);
    // The middle is printed first, so that it gets the statements that handles name.
    Statements code;
    const Statements middle = loop(parts[1], around);
    code += loop(parts[0], around);
    code += middle;
    return code += loop(parts[2], around);
  }

  Statements loop(const PlanNode& node, const Surroundings& around) {
    const auto isKnown = [&](const std::string& name) { return speller_.knows(name); };
    const bool isRough =
        printing_.hasBlocks && !node.isInnermost() && !node.header.strip && node.header.jam == 1;
    std::optional<LoopBounds> bounds = isRough ? roughBoundsOf(node, around.context, isKnown)
                                               : boundsOf(node, around.context, isKnown, true);
    Statements code;
    if (printing_.printed.insert(node.header.origin->node).second)
      code += commentsAbove(printing_, *node.header.origin->node);
    if (!bounds) {
      if (std::ranges::any_of(node.header.ids,
                              [&](const LoopId& id) { return printing_.plan.returned.contains(id); }))
        code.add(marked(node, speller_.isJava() ? "for (; Boolean.FALSE;) {}" : "for (; 0;) {}"));
      return code;
    }
    // The loop's own condition is enough if that says it all.
    bool needsTest = !around.context.implies(bounds->runs);
    if (needsTest && node.header.jam == 1) {
      const LoopBounds untested = *boundsOf(node, around.context, isKnown, false);
      const Set ownTest = between(node, untested.first.value, untested.first.value, untested.last.value);
      needsTest = !(around.context & ownTest).implies(bounds->runs) ||
                  counterType(node, untested, around.context, false) !=
                      counterType(node, *bounds, bounds->runs, true);
      if (!needsTest) bounds = untested;
    }
    Surroundings inner = around;
    if (needsTest)
      inner = {bounds->runs, printing_.deeper(around.indentation), around.counters, around.isParallel};
    const Statements loops = node.header.strip ? strips(node, *bounds, inner) : points(node, *bounds, inner);
    if (!needsTest) return code += loops;
    code.add("if (" + speller_.condition(bounds->runs, around.context).text + ") " +
             loops.block(around.indentation, printing_.step));
    return code;
  }

  /// Puts a bound in a constant, unless it is short enough to stand in a header.
  Bound named(const Bound& bound, const std::string& name, const Type* type, const Set& context,
              Statements& code) {
    if (isPlainFormula(bound.formula) && sizeOfFormula(bound.formula) < 8) return bound;
    const std::string text = printing_.freshName(name), variable = "alias " + text;
    code.add(speller_.constant(type, text) + " = " + speller_.converted(bound.formula, type, context).text +
             ";");
    speller_.defineAlias(variable, text, type, bound.value);
    return {bound.value, variableFormula(variable)};
  }

  Statements strips(const PlanNode& node, const LoopBounds& bounds, const Surroundings& around) {
    const LoopHeader& header = node.header;
    const std::string& stem = header.origin->counter->name;
    const std::string begin = printing_.freshName(stem + "_tile"),
                      end = printing_.freshName(stem + "_tile_end");
    const std::string size = header.strip->constant
                                 ? speller_.formula(constantFormula(header.strip->constant), {}).text
                                 : header.strip->text;
    const char sign = header.descends ? '-' : '+', before = header.descends ? '>' : '<';
    Statements code, inside;
    const std::string first = speller_.formula(bounds.first.formula, around.context).text;
    const std::string limit =
        speller_
            .formula(named(bounds.end, stem + "_end", nullptr, around.context, code).formula, around.context)
            .as(Spelled::Level::Sum);
    inside.add(fmt::format("{0} = {1} {2} {3} {4} {5} ? {1} {2} {3} : {5};", speller_.constant(nullptr, end),
                           begin, sign, size, before, limit));

    const int direction = directionOf(node);
    const Affine from = Affine::variable(begin), to = Affine::variable(end);
    Surroundings inner{around.context & between(node, bounds.first.value, from, to - direction) &
                           between(node, from, to - direction, bounds.last.value),
                       printing_.deeper(around.indentation), around.counters,
                       around.isParallel || header.isParallel};
    if (header.strip->constant) inner.context &= (to - from) * direction <= header.strip->constant;
    inner.context = inner.context.simplified();
    PlanNode strip = node;
    strip.restrict(between(node, from, Affine::variable(header.variable), to - direction));
    speller_.define(begin, begin, nullptr);
    speller_.define(end, end, nullptr);
    inside += body(strip, inner);
    speller_.forget(begin);
    speller_.forget(end);
    noteRegisters(node);
    write(node, true, speller_.local(nullptr, begin), begin,
          fmt::format(" = {0}; {1} {2} {3}; {1} {4}= {5})", first, begin, before, limit, sign, size), inside,
          around, code);
    return code;
  }

  Statements points(const PlanNode& node, const LoopBounds& bounds, const Surroundings& around) {
    const std::string& stem = node.header.origin->counter->name;
    const Type* type = counterType(node, bounds, around.context, around.context.implies(bounds.runs));
    const Affine value = Affine::variable(node.header.variable);
    Statements code;
    Run whole{node,        named(bounds.first, stem + "_first", type, around.context, code),
              bounds.last, bounds.end,
              type,        bounds.range};
    // `i <= n` reads better than `i < n + 1`, but an unsigned counter can't be tested with >= 0.
    const bool showsLast = node.header.jam == 1 && (!type || type->isSigned || !node.header.descends) &&
                           sizeOfFormula(bounds.last.formula) + (node.header.descends ? 0 : 1) <=
                               sizeOfFormula(bounds.end.formula);
    Bound& limit = showsLast ? whole.last : whole.end;
    limit = named(limit, stem + (showsLast ? "_last" : "_end"), type, around.context, code);
    if (node.header.jam == 1)
      return run(whole, showsLast, around, code, !around.context.implies(bounds.runs)), code;

    const int direction = directionOf(node), factor = node.header.jam;
    const Affine count = (bounds.end.value - bounds.first.value) * direction;
    Bound rest = whole.end;
    const bool hasRest = !around.context.implies((count % factor).equalTo(0));
    if (hasRest) {
      const bool isPlain = isPlainFormula(bounds.first.formula) && isPlainFormula(bounds.end.formula);
      const Formula &high = (direction > 0 ? whole.end : whole.first).formula,
                    &low = (direction > 0 ? whole.first : whole.end).formula;
      const Formula left{
          FormulaOp::Remainder,
          {isPlain ? formulaOf(count, around.context) : Formula{FormulaOp::Subtract, {high, low}},
           constantFormula(factor)}};
      const std::string text = printing_.freshName(stem + "_rest");
      const Formula start{direction > 0 ? FormulaOp::Subtract : FormulaOp::Add, {whole.end.formula, left}};
      code.add(speller_.constant(type, text) + " = " + speller_.converted(start, type, around.context).text +
               ";");
      speller_.define(text, text, type);
      rest = {Affine::variable(text), variableFormula(text)};
    }
    PlanNode jammed = node, single = node;
    jamBodies(jammed, node.header);
    single.header.jam = 1;
    single.header.isParallel = false;
    const Set fullGroup =
        whole.inside & whole.inside.substituted(node.header.variable, value + direction * (factor - 1));
    run({jammed, whole.first, rest, rest, type, fullGroup}, false, around, code, hasRest);
    if (hasRest)
      run({single, rest, whole.last, whole.end, type, whole.inside, true}, false, around, code, true);
    return code;
  }

  /// Whether every statement beneath takes the counter's name to mean the loop's variable, and only that.
  bool canUseCounterName(const Run& run, const Surroundings& around) const {
    const Symbol& counter = *run.loop.header.origin->counter;
    if (!run.type || around.counters.contains(counter.name) || printing_.reserved.contains(counter.name))
      return false;
    const Affine value = Affine::variable(run.loop.header.variable);
    return std::ranges::all_of(run.loop.leaves(), [&](const PlanNode* leaf) {
      const NestStatement& statement = printing_.nest.statements[leaf->statement];
      for (const Node* code : statement.nodes)
        for (const Node& node : code->subtree()) {
          if (!node.symbol || node.kind == Kind::Member || node.symbol->name != counter.name) continue;
          const auto binding = std::ranges::find(statement.bindings, node.symbol, &DerivedValue::variable);
          if (binding == statement.bindings.end() || node.is(Flag::Written) || !binding->number ||
              node.symbol->type->canonical != counter.type->canonical || !binding->number->affine() ||
              !leaf->inPlan(*binding->number->affine()).isPlainly(value))
            return false;
        }
      return true;
    });
  }

  void run(const Run& run, bool showsLast, const Surroundings& around, Statements& code, bool mayBeEmpty) {
    const LoopHeader& header = run.loop.header;
    const Symbol& counter = *header.origin->counter;
    Surroundings inner{(around.context & run.inside).simplified(), printing_.deeper(around.indentation),
                       around.counters, around.isParallel || header.isParallel};
    if (inner.context.isEmpty()) return;
    const bool usesCounter = canUseCounterName(run, around);
    const std::string name = usesCounter ? printing_.nameInside(counter)
                                         : printing_.freshName(counter.name + (header.block     ? "_block"
                                                                               : header.jam > 1 ? "_jam"
                                                                                                : "_step"));
    if (usesCounter) inner.counters.insert(counter.name);
    const std::string first = speller_.converted(run.first.formula, run.type, around.context).text;
    const std::string limit =
        speller_.converted((showsLast ? run.last : run.end).formula, run.type, around.context)
            .as(Spelled::Level::Sum);
    const std::string test = fmt::format("{}{}", header.descends ? '>' : '<', showsLast ? "=" : "");

    speller_.define(header.variable, name, run.type);
    Registers registers;
    if (printing_.areAreasApart && run.loop.isInnermost() && !leafPrinter_)
      registers = findRegisters(
          printing_, run.loop,
          {inner.context.without(header.variable), inner.context, run.first.value, around.counters});
    const bool isTested = mayBeEmpty && !registers.before.empty();
    Surroundings outside = around;
    if (isTested) outside.indentation = inner.indentation, inner.indentation += printing_.step;
    // Code that a strategy added to a marked loop could make the mark untrue, so no handle leads into one.
    const std::string mark = leafPrinter_ ? "" : independenceMark(printing_, run.loop, inner.context);
    const std::set<const Node*> printed = printing_.printed;
    for (const PlanNode& leaf : run.loop.body)
      if (!mark.empty()) printing_.printed.insert(printing_.nest.statements[leaf.statement].nodes.front());
    const Statements inside = body(run.loop, inner, registers);
    if (!mark.empty()) printing_.printed = printed;
    speller_.forget(header.variable);
    if (header.reuses ? !registers.atEnd.empty() && !registers.before.empty()
                      : !registers.replacements.empty())
      printing_.usingRegisters.insert(header.ids.begin(), header.ids.end());
    noteRegisters(run.loop);

    const Nest& nest = printing_.nest;
    const bool isOuterCounter = usesCounter && !inner.isParallel && !speller_.isJava() &&
                                std::ranges::count(nest.derived, &counter) > 0 &&
                                !isLiveAfter(*nest.roots.back(), counter);
    if (isOuterCounter) printing_.stillUsed.insert(&counter);
    const std::string step = header.jam > 1 ? fmt::format(" {}= {}", header.descends ? '-' : '+', header.jam)
                             : header.descends ? "--"
                                               : "++";
    Statements loop = registers.before;
    write(run.loop, !run.isRemainder, isOuterCounter ? name : speller_.local(run.type, name), name,
          fmt::format(" = {1}; {0} {2} {3}; {0}{4})", name, first, test, limit, step), inside, outside, loop,
          mark);
    loop += registers.after;
    if (isTested)
      code.add(fmt::format("if ({} {} {}) ", first, test, limit) +
               loop.block(around.indentation, printing_.step));
    else
      code += loop;
  }

  void noteRegisters(const PlanNode& loop) {
    for (const PlanNode& child : loop.body)
      if (usesRegisters(child))
        printing_.usingRegisters.insert(loop.header.ids.begin(), loop.header.ids.end());
  }

  bool usesRegisters(const PlanNode& node) const {
    if (node.header.origin) return printing_.usingRegisters.contains(node.header.ids.front());
    return std::ranges::any_of(node.body, [&](const PlanNode& child) { return usesRegisters(child); });
  }

  std::string reductionClauses(const PlanNode& loop) const {
    std::string clauses;
    for (const int index : loop.header.reductions) {
      const Access& access = printing_.nest.accesses[index];
      std::string name = access.path.rootText;
      for (const PlanNode* leaf : loop.leaves())
        for (const int at : leaf->storage) {
          const Storage& storage = printing_.storage[at];
          if (storage.variable->variable != access.path.variable) continue;
          if (!storage.isScalar()) throw Obstacle("threads can't combine '" + name + "' once it is an array");
          name = storage.name;
        }
      clauses += fmt::format(" reduction({}: {})", access.reduction->operation, name);
    }
    return clauses;
  }

  Snippet marked(const PlanNode& loop, Snippet text) {
    for (const LoopId& id : loop.header.ids)
      if (!id.empty() && markedIds_.insert(id).second) text = mark_(id, std::move(text));
    return text;
  }

  /// Writes `for (<start><rest> <inside>`, where `start` names or declares the counter `name`.
  void write(const PlanNode& loop, bool isMarked, const std::string& start, const std::string& name,
             const std::string& rest, const Statements& inside, const Surroundings& around, Statements& code,
             const std::string& mark = {}) {
    const Universe& universe = *printing_.tree.universe;
    const bool declaresAhead = start != name && universe.language == Language::C && universe.standard < 1999;
    Statements own;
    if (declaresAhead) own.add(start + ";");
    if (loop.header.isParallel)
      own.add(printing_.pragma("omp parallel for" + threadClauses(printing_, loop, around.context) +
                               reductionClauses(loop)));
    if (!mark.empty()) own.add(mark);
    const Snippet text =
        "for (" + (declaresAhead ? name : start) + rest + inside.body(around.indentation, printing_.step);
    own.add(!mark.empty() ? Snippet::hidden(text) : isMarked ? marked(loop, text) : text, true);
    if (declaresAhead)
      code.add(own.block(around.indentation, ""));
    else
      code += own;
  }

  Printing& printing_;
  Speller& speller_;
  LoopMarker mark_;
  LeafPrinter leafPrinter_;
  std::set<LoopId> markedIds_;
};

}  // namespace

Statements printBody(Printing& printing, const PlanNode& body, const Surroundings& around,
                     const LoopMarker& mark) {
  return LoopWriter(printing, mark).body(body, around);
}

Statements printLoopsAround(Printing& printing, const std::vector<const PlanNode*>& loops,
                            const PlanNode& leaf, const Surroundings& around, const LeafPrinter& inside) {
  PlanNode nest = leaf;
  for (const PlanNode* loop : loops | std::views::reverse) {
    nest = PlanNode{loop->header, {nest}};
    nest.header.ids = {LoopId()};
    nest.header.packs.clear();
  }
  return LoopWriter(printing, {}, inside).body({.body = {nest}}, around);
}

}  // namespace weft
