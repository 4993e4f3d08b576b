#include "tune/Ranks.h"

#include "mpi/LockStep.h"
#include "mpi/Member.h"

namespace weft::runtime {
namespace {

/// Each scenario's search is shared by the ranks that meet it.
class SharedSearch : public Ranks {
public:
  explicit SharedSearch(const Context& context) : context_(context) {}

  Plan choose(Scenario& scenario, Inputs inputs, bool mayExplore) override {
    if (scenario.fixed()) return scenario.chooseAlone(inputs, mayExplore);
    return memberFor(scenario).choose(inputs, mayExplore);
  }

  void finish(Scenario& scenario, Lane* lane, const Plan& plan, const Outcome& outcome) override {
    if (scenario.fixed()) return scenario.finishAlone(lane, plan, outcome);
    memberFor(scenario).finish(lane, plan, outcome);
  }

  void linger() override {
    for (auto& [scenario, member] : members_) member.linger();
  }

  double authorityOver(const Scenario& scenario) const override {
    const auto known = members_.find(&scenario);
    return known == members_.end() ? 1 : known->second.authority();
  }

private:
  Member& memberFor(Scenario& scenario) {
    return members_.try_emplace(&scenario, context_, scenario, Job::of(context_.description)).first->second;
  }

  const Context& context_;
  std::map<const Scenario*, Member> members_;
};

}  // namespace

std::unique_ptr<Ranks> ranksFor(Context& context, std::vector<std::string>& notes) {
  const Options& options = context.description.options;
  if (!options.sharesSearch && !options.keepsInStep) return nullptr;
  if (!Job::of(context.description).isActive())
    notes.emplace_back(
        "it ran before the ranks had joined; see that Mpi.join() reaches the call of MPI_Init");
  if (options.keepsInStep) return std::make_unique<LockStep>(context, notes);
  return std::make_unique<SharedSearch>(context);
}

}  // namespace weft::runtime
