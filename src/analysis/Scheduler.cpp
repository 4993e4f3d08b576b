#include "analysis/Scheduler.h"

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>

#include <memory>

#include "analysis/Obstacle.h"
#include "analysis/Polynomial.h"

namespace weft {
namespace {

template <class T>
using IslOwner = std::unique_ptr<T, T* (*)(T*)>;

template <class T>
IslOwner<T> ownedIsl(T* object, T* (*release)(T*)) {
  if (!object) throwIslFailure();
  return {object, release};
}

std::string tupleName(int statement) { return "S" + std::to_string(statement); }

/// Makes `variables` the next dimensions of the set, which it takes over.
isl_set* withDimensions(isl_set* set, const std::vector<std::string>& variables, const Renaming& rename) {
  for (const std::string& variable : variables) {
    const int at = isl_set_find_dim_by_name(set, isl_dim_param, rename(variable).c_str());
    const isl_size count = isl_set_dim(set, isl_dim_set);
    set = at < 0 ? isl_set_add_dims(set, isl_dim_set, 1)
                 : isl_set_move_dims(set, isl_dim_set, count, isl_dim_param, at, 1);
  }
  return set;
}

std::string unrenamed(const std::string& name) { return name; }

isl_set* instancesOf(const std::vector<ScheduledStatement>& statements, int at) {
  return isl_set_set_tuple_name(withDimensions(isl_set_drop_unused_params(statements[at].domain.copy()),
                                               statements[at].variables, unrenamed),
                                tupleName(at).c_str());
}

isl_map* relationOf(const std::vector<ScheduledStatement>& statements,
                    const ScheduledDependence& dependence) {
  const std::vector<std::string>& sources = statements[dependence.source].variables;
  isl_set* both =
      withDimensions(withDimensions(isl_set_drop_unused_params(dependence.pairs.copy()), sources, unrenamed),
                     statements[dependence.sink].variables, names::later);
  isl_map* map = isl_map_move_dims(isl_map_from_range(both), isl_dim_in, 0, isl_dim_out, 0, sources.size());
  return isl_map_set_tuple_name(isl_map_set_tuple_name(map, isl_dim_in, tupleName(dependence.source).c_str()),
                                isl_dim_out, tupleName(dependence.sink).c_str());
}

class ScheduleReader {
public:
  explicit ScheduleReader(const std::vector<ScheduledStatement>& statements) : statements_(statements) {}

  ScheduleNode read(isl_schedule_node* node) const {
    ScheduleNode result;
    const isl_schedule_node_type type = isl_schedule_node_get_type(node);
    if (type == isl_schedule_node_leaf)
      for (const int statement : statementsAt(node)) result.parts.push_back({.statement = statement});
    if (type == isl_schedule_node_band) {
      result.isPermutable = isl_schedule_node_band_get_permutable(node) == isl_bool_true;
      const auto band =
          ownedIsl(isl_schedule_node_band_get_partial_schedule(node), isl_multi_union_pw_aff_free);
      for (int at = 0; at < isl_schedule_node_band_n_member(node); ++at) {
        const auto member = ownedIsl(isl_multi_union_pw_aff_get_at(band.get(), at), isl_union_pw_aff_free);
        std::map<int, Affine>& loop = result.loops.emplace_back();
        for (const int statement : statementsAt(node)) loop[statement] = iterationOf(member.get(), statement);
      }
    }
    for (int at = 0; at < isl_schedule_node_n_children(node); ++at)
      result.parts.push_back(
          read(ownedIsl(isl_schedule_node_get_child(node, at), isl_schedule_node_free).get()));
    return result;
  }

private:
  std::vector<int> statementsAt(isl_schedule_node* node) const {
    const auto domain = ownedIsl(isl_schedule_node_get_domain(node), isl_union_set_free);
    std::vector<int> found;
    for (int at = 0; at < std::ssize(statements_); ++at) {
      const auto own = ownedIsl(isl_union_set_extract_set(domain.get(), spaceOf(at)), isl_set_free);
      if (isl_set_is_empty(own.get()) != isl_bool_true) found.push_back(at);
    }
    return found;
  }

  isl_space* spaceOf(int statement) const {
    return isl_set_get_space(ownedIsl(instancesOf(statements_, statement), isl_set_free).get());
  }

  Affine iterationOf(isl_union_pw_aff* member, int statement) const {
    isl_pw_aff* function = isl_union_pw_aff_extract_pw_aff(
        member, isl_space_add_dims(isl_space_from_domain(spaceOf(statement)), isl_dim_out, 1));
    const std::vector<std::string>& variables = statements_[statement].variables;
    // Puts each variable in the place of its dimension.
    isl_space* point = isl_space_set_from_params(isl_space_params(spaceOf(statement)));
    isl_multi_pw_aff* instance =
        isl_multi_pw_aff_zero(isl_space_map_from_domain_and_range(point, spaceOf(statement)));
    for (int at = 0; at < std::ssize(variables); ++at)
      instance = isl_multi_pw_aff_set_at(instance, at, Affine::variable(variables[at]).copy());
    return Affine::adopt(isl_pw_aff_pullback_multi_pw_aff(function, instance));
  }

  const std::vector<ScheduledStatement>& statements_;
};

}  // namespace

ScheduleNode findSchedule(const std::vector<ScheduledStatement>& statements,
                          const std::vector<ScheduledDependence>& dependences) {
  isl_union_set* domain = isl_union_set_from_set(instancesOf(statements, 0));
  for (int at = 1; at < std::ssize(statements); ++at)
    domain = isl_union_set_add_set(domain, instancesOf(statements, at));
  if (!domain) throwIslFailure();
  isl_ctx* context = isl_union_set_get_ctx(domain);
  isl_union_map *kept = isl_union_map_empty_ctx(context), *nearest = isl_union_map_empty_ctx(context);
  for (const ScheduledDependence& dependence : dependences) {
    isl_map* relation = relationOf(statements, dependence);
    nearest = isl_union_map_add_map(nearest, isl_map_lexmin(isl_map_copy(relation)));
    kept = isl_union_map_add_map(kept, relation);
  }
  // Small factors keep the bounds simple, and the search short.
  constexpr int largestFactor = 8, largestShift = 32;
  isl_options_set_schedule_max_coefficient(context, largestFactor);
  isl_options_set_schedule_max_constant_term(context, largestShift);
  isl_options_set_schedule_maximize_band_depth(context, 1);
  isl_options_set_schedule_whole_component(context, 1);
  isl_schedule_constraints* constraints = isl_schedule_constraints_on_domain(domain);
  constraints = isl_schedule_constraints_set_validity(constraints, isl_union_map_coalesce(kept));
  constraints = isl_schedule_constraints_set_proximity(constraints, isl_union_map_coalesce(nearest));
  const IslOwner<isl_schedule> schedule(isl_schedule_constraints_compute_schedule(constraints),
                                        isl_schedule_free);
  if (!schedule && isl_ctx_last_error(context) == isl_error_unknown)
    throw Obstacle("isl finds no schedule for it");
  return ScheduleReader(statements)
      .read(ownedIsl(isl_schedule_get_root(schedule.get()), isl_schedule_node_free).get());
}

}  // namespace weft
