#include "transform/loops/ThreadPrinter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "analysis/Effects.h"
#include "program/Program.h"

namespace weft {
namespace {

constexpr std::string_view forkTestName = "weft_is_first_process";
constexpr std::string_view forkTestCode = R"(#ifndef WEFT_FIRST_PROCESS
#define WEFT_FIRST_PROCESS
/* OpenMP's threads don't survive a fork, so a child runs its loops by itself. */
extern int weft_getpid(void) __asm__("getpid");
static int weft_first_process;
__attribute__((constructor)) static void weft_note_first_process(void) { weft_first_process = weft_getpid(); }
static __inline__ __attribute__((unused)) int weft_is_first_process(void) { return weft_getpid() == weft_first_process; }
#endif)";

/// What one run of a statement does, in operations that each cost about as much as an addition.
struct StatementWork {
  double operations = 0;
  /// It holds a loop that the model doesn't count.
  bool isOpenEnded = false;
};

void addWorkOf(Program& program, const Node& code, double runs, int depth, StatementWork& work) {
  constexpr double division = 8, libraryCall = 40, presumedTrips = 100;
  constexpr int deepestCall = 4;
  if (code.isLoop()) runs *= presumedTrips, work.isOpenEnded = true;
  if (code.kind == Kind::Binary || code.kind == Kind::ArrayAccess)
    work.operations += runs * (code.text.starts_with('/') || code.text.starts_with('%') ? division : 1);
  if (code.kind == Kind::Call) {
    const Node* callee = depth < deepestCall ? calleeOf(program, code) : nullptr;
    if (callee)
      addWorkOf(program, *callee, runs, depth + 1, work);
    else
      work.operations += runs * (classifyCall(code) == LibraryCall::Pure ? libraryCall : 1);
  }
  for (const Node& child : code.children()) addWorkOf(program, child, runs, depth, work);
}

/// What one run of a parallel loop does, as a sum of products of trip counts.
class LoopWork {
public:
  LoopWork(const Printing& printing, const PlanNode& loop, const Set& context)
      : printing_(printing), shared_(loop.header), context_(context) {
    add(loop, {});
  }

  /// Whether some iterations may do much more than others.
  bool isUneven = false;
  /// The loop's own trip count, or an upper bound of it; empty for a loop over tiles.
  std::string trips;

  /// Empty if that is certain.
  std::string reaches(std::int64_t least) const {
    if (const auto known = terms_.find("");
        known != terms_.end() && known->second >= static_cast<double>(least))
      return {};
    // Doubles can't overflow, and a wrong estimate costs only time.
    std::vector<std::string> sum;
    sum.reserve(terms_.size());
    for (const auto& [factors, weight] : terms_) sum.push_back(fmt::format("{:.1f}{}", weight, factors));
    return fmt::format("{} >= {}", sum.empty() ? "0" : fmt::format("{}", fmt::join(sum, " + ")), least);
  }

private:
  void add(const PlanNode& node, std::vector<std::string> variables) {
    if (!node.isLoop()) return addStatement(node, variables);
    const LoopHeader& header = node.header;
    if (header.origin && !header.strip && (!header.block || &header == &shared_))
      variables.push_back(header.variable);
    // The branch for short blocks holds the same instances as that for whole ones.
    for (const PlanNode& child : node.body)
      if (&child == node.body.data() || !child.header.condition || !(&child - 1)->header.condition)
        add(child, variables);
  }

  void addStatement(const PlanNode& leaf, const std::vector<std::string>& variables) {
    const NestStatement& statement = printing_.nest.statements[leaf.statement];
    if (statement.form == NestStatement::Form::CopyOut || (leaf.domain & context_).isEmpty()) return;
    StatementWork work;
    for (const Node* code : statement.nodes) addWorkOf(printing_.program, *code, 1, 0, work);
    isUneven = isUneven || work.isOpenEnded;
    const Set domain = leaf.domain.withoutStrides().hull();
    const auto isFree = [&](const std::string& name) { return !printing_.speller.knows(name); };
    const auto isInner = [&](const std::string& name) { return name != shared_.variable && isFree(name); };
    double weight = std::max(work.operations, 1.0);
    std::string factors;
    for (const std::string& variable : variables) {
      const Affine count = countOf(leaf.domain, domain, variable, isFree);
      const std::string text = printing_.speller.number(count, context_).as(Spelled::Level::Operand);
      // The loop through the blocks is counted whole.
      const bool countsBlocks = shared_.block && variable == shared_.variable;
      if (const std::optional<std::int64_t> constant = count.constant(); constant && !countsBlocks)
        weight *= static_cast<double>(*constant);
      else if (!countsBlocks)
        factors += " * " + text;
      if (variable != shared_.variable)
        isUneven = isUneven || countOf(leaf.domain, domain, variable, isInner).mentions(shared_.variable);
      else if (!shared_.strip)
        trips = text;
    }
    terms_[factors] += weight;
  }

  /// How many values `variable` takes. The hull gives the shorter formula, but may have lost a bound.
  Affine countOf(const Set& exact, const Set& hull, const std::string& variable,
                 const NameTest& isFree) const {
    const Set& domain = exact.pieces().size() == 1 ? hull : exact;
    const Affine value = Affine::variable(variable);
    const Affine count = domain.maximum(value, isFree) - domain.minimum(value, isFree) + 1;
    return count.given(count.domain() & context_);
  }

  const Printing& printing_;
  const LoopHeader& shared_;
  const Set& context_;
  /// For each product of trip counts, the operations that it multiplies.
  std::map<std::string, double> terms_;
};

bool isCountLiteral(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return std::isdigit(byte); });
}

std::string groupedCount(const std::string& text) {
  const auto isInName = [](unsigned char byte) { return std::isalnum(byte) || byte == '_'; };
  return std::ranges::all_of(text, isInName) ? text : "(" + text + ")";
}

/// Whether `node` is `written` but for threads, whose loops it collects.
bool differsOnlyInThreads(const PlanNode& node, const PlanNode& written,
                          std::vector<const PlanNode*>& shared) {
  if (node.header.isParallel) shared.push_back(&node);
  return node.statement == written.statement && node.header.ids == written.header.ids &&
         node.header.jam == 1 && !node.header.reuses && node.substitutions.empty() &&
         std::ranges::equal(node.body, written.body, [&](const PlanNode& child, const PlanNode& other) {
           return differsOnlyInThreads(child, other, shared);
         });
}

}  // namespace

std::string threadsPay(const Printing& printing, const PlanNode& loop, const Set& context) {
  const Threading& threading = loop.header.threading;
  std::vector<std::string> tests;
  if (!isCountLiteral(threading.threads) || threading.threads == "1")
    tests.push_back(groupedCount(threading.threads) + " > 1");
  if (threading.leastWork > 0)
    tests.push_back(LoopWork(printing, loop, context).reaches(threading.leastWork));
  if (threading.mayFork) {
    printing.program.declareOnUse(std::string(forkTestName), std::string(forkTestCode));
    tests.push_back(fmt::format("{}()", forkTestName));
  }
  std::erase(tests, "");
  return fmt::format("{}", fmt::join(tests, " && "));
}

std::string threadsPayInNest(const Printing& printing, const Set& context) {
  const NestPlan& plan = printing.plan;
  std::vector<const PlanNode*> shared;
  // A tuner takes no sample from a call that runs the fallback.
  if (!plan.onFailedGuard.empty() || plan.wantsRegisters ||
      !differsOnlyInThreads(plan.root, NestPlan(plan.nest).root, shared) || shared.size() != 1)
    return {};
  return threadsPay(printing, *shared.front(), context);
}

std::string threadClauses(const Printing& printing, const PlanNode& loop, const Set& context) {
  const Threading& threading = loop.header.threading;
  std::string team = threading.threads.empty() ? "" : " num_threads(" + threading.threads + ")";
  std::string kind = threading.schedule, chunk = threading.chunk;
  if (!isCountLiteral(chunk)) chunk = fmt::format("{0} > 1 ? {0} : 1", groupedCount(chunk));
  if (kind.empty() && chunk.empty()) {
    // Halves of a triangle differ threefold. Dealing out short chunks evens that out at no cost in locking.
    constexpr int mostChunks = 512;
    const LoopWork work(printing, loop, context);
    if (!work.isUneven) return team;
    chunk = work.trips.empty() ? "1" : fmt::format("{0} > {1} ? {0} / {1} : 1", work.trips, mostChunks);
  }
  return fmt::format("{} schedule({}{}{})", team, kind.empty() ? "static" : kind, chunk.empty() ? "" : ", ",
                     chunk);
}

}  // namespace weft
