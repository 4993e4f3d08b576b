#include "analysis/Polyhedra.h"

#include <fmt/core.h>
#include <isl/aff.h>
#include <isl/ast_build.h>
#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <memory>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "analysis/Obstacle.h"

namespace weft {
namespace {

isl_ctx* islContext() {
  // Never freed, since scripts may hold values until the process ends.
  static isl_ctx* const context = [] {
    isl_ctx* made = isl_ctx_alloc();
    isl_options_set_on_error(made, ISL_ON_ERROR_CONTINUE);
    isl_options_set_ast_build_detect_min_max(made, 1);
    isl_ctx_set_max_operations(made, analysisBudget);
    return made;
  }();
  return context;
}

template <class T>
T* checkedIsl(T* result) {
  if (!result) throwIslFailure();
  return result;
}

bool islAnswer(isl_bool result) {
  if (result == isl_bool_error) throwIslFailure();
  return result == isl_bool_true;
}

isl_space* pointSpace() { return isl_space_set_alloc(islContext(), 0, 0); }
isl_id* islId(const std::string& name) { return isl_id_alloc(islContext(), name.c_str(), nullptr); }
isl_val* islValue(std::int64_t value) { return isl_val_int_from_si(islContext(), value); }

std::optional<std::int64_t> takeInteger(isl_val* value) {
  constexpr long largest = 1L << 62;
  const std::unique_ptr<isl_val, decltype(&isl_val_free)> owned(checkedIsl(value), isl_val_free);
  if (!islAnswer(isl_val_is_int(value)) || isl_val_cmp_si(value, largest) > 0 ||
      isl_val_cmp_si(value, -largest) < 0)
    return std::nullopt;
  return isl_val_get_num_si(value);
}

/// `value`, as the map that gives one input to a function or a set.
isl_pw_multi_aff* asInput(const Affine& value) { return isl_pw_multi_aff_from_pw_aff(value.copy()); }

/// Adds the bound that `constraint` puts on the set's one dimension.
isl_stat collectBound(isl_constraint* constraint, void* user) {
  auto& [lower, upper] = *static_cast<std::pair<std::vector<isl_aff*>, std::vector<isl_aff*>>*>(user);
  const bool isEquality = isl_constraint_is_equality(constraint) == isl_bool_true;
  if (isl_constraint_involves_dims(constraint, isl_dim_set, 0, 1) == isl_bool_true) {
    const bool isLower = isl_constraint_is_lower_bound(constraint, isl_dim_set, 0) == isl_bool_true;
    isl_aff* bound =
        isl_aff_drop_dims(isl_constraint_get_bound(constraint, isl_dim_set, 0), isl_dim_in, 0, 1);
    if (isLower || isEquality) lower.push_back(isl_aff_ceil(isl_aff_copy(bound)));
    if (!isLower || isEquality) upper.push_back(isl_aff_floor(isl_aff_copy(bound)));
    isl_aff_free(bound);
  }
  isl_constraint_free(constraint);
  return isl_stat_ok;
}

isl_stat collectFactor(isl_set* piece, isl_aff* function, void* user) {
  auto& factor = *static_cast<std::int64_t*>(user);
  const auto include = [&](isl_val* coefficient) {
    const bool isWhole = isl_val_is_int(coefficient) == isl_bool_true;
    factor = std::gcd(factor, isWhole ? isl_val_get_num_si(coefficient) : 1);
    isl_val_free(coefficient);
  };
  include(isl_aff_get_constant_val(function));
  for (const isl_dim_type kind : {isl_dim_param, isl_dim_div})
    for (int at = 0; at < isl_aff_dim(function, kind); ++at)
      include(isl_aff_get_coefficient_val(function, kind, at));
  isl_set_free(piece);
  isl_aff_free(function);
  return isl_stat_ok;
}

}  // namespace

void renewAnalysisBudget() {
  isl_ctx_reset_operations(islContext());
  isl_ctx_reset_error(islContext());
}

void throwIslFailure() {
  // Later failures only follow from the first, so ask whether there is any budget left.
  const char* message = isl_ctx_last_error_msg(islContext());
  const std::string reported = message ? message : "unknown failure";
  if (isl_val* probe = isl_val_zero(islContext())) {
    isl_val_free(probe);
    throw std::logic_error("isl: " + reported);
  }
  throw Obstacle(fmt::format("the nest is too large: its analysis stopped at the budget of {} million steps",
                             analysisBudget / 1'000'000));
}

Set::Set() {
  static isl_set* const everything = checkedIsl(isl_set_universe(pointSpace()));
  set_ = isl_set_copy(everything);
}
Set Set::none() { return Set(isl_set_empty(pointSpace())); }
Set::Set(isl_set* owned) : set_(checkedIsl(owned)) {}
Set::Set(const Set& other) : set_(other.copy()) {}
Set::~Set() { isl_set_free(set_); }
isl_set* Set::copy() const { return isl_set_copy(set_); }

Set& Set::operator=(const Set& other) {
  if (this != &other) isl_set_free(std::exchange(set_, other.copy()));
  return *this;
}

Set Set::operator&(const Set& other) const {
  if (islAnswer(isl_set_plain_is_universe(other.set_))) return *this;
  return islAnswer(isl_set_plain_is_universe(set_)) ? other : Set(isl_set_intersect(copy(), other.copy()));
}
Set Set::operator|(const Set& other) const { return Set(isl_set_union(copy(), other.copy())); }
Set Set::operator-(const Set& other) const { return Set(isl_set_subtract(copy(), other.copy())); }
bool Set::isEmpty() const { return islAnswer(isl_set_is_empty(set_)); }
bool Set::implies(const Set& other) const {
  return set_ == other.set_ || islAnswer(isl_set_plain_is_universe(other.set_)) ||
         islAnswer(isl_set_is_subset(set_, other.set_));
}

VariableNames Set::variables() const {
  VariableNames names;
  for (int at = 0; at < isl_set_dim(set_, isl_dim_param); ++at)
    if (islAnswer(isl_set_involves_dims(set_, isl_dim_param, at, 1)))
      names.insert(isl_set_get_dim_name(set_, isl_dim_param, at));
  return names;
}

Set Set::without(const NameTest& dropped) const {
  Set result = *this;
  for (int at = isl_set_dim(set_, isl_dim_param) - 1; at >= 0; --at)
    if (dropped(isl_set_get_dim_name(set_, isl_dim_param, at)))
      result = Set(isl_set_project_out(result.copy(), isl_dim_param, at, 1));
  return result;
}

Set Set::without(const std::string& dropped) const {
  return without([&](const std::string& name) { return name == dropped; });
}

Set Set::roughlyWithout(const NameTest& dropped) const {
  isl_set* result = isl_set_remove_divs(copy());
  for (int at = isl_set_dim(set_, isl_dim_param) - 1; at >= 0; --at)
    if (dropped(isl_set_get_dim_name(set_, isl_dim_param, at)))
      result = isl_set_remove_dims(result, isl_dim_param, at, 1);
  return Set(result);
}

Set Set::renamed(const Renaming& rename) const {
  isl_set* result = isl_set_drop_unused_params(copy());
  for (int at = 0; at < isl_set_dim(result, isl_dim_param); ++at)
    result = isl_set_set_dim_id(result, isl_dim_param, at,
                                islId(rename(isl_set_get_dim_name(result, isl_dim_param, at))));
  return Set(result);
}

Set Set::substituted(const std::string& variable, const Affine& value) const {
  const int at = isl_set_find_dim_by_name(set_, isl_dim_param, variable.c_str());
  if (at < 0) return *this;
  isl_set* line = isl_set_move_dims(copy(), isl_dim_set, 0, isl_dim_param, at, 1);
  return Set(isl_set_preimage_pw_multi_aff(line, asInput(value)));
}

Set Set::simplified() const {
  const Set merged(isl_set_remove_redundancies(isl_set_coalesce(copy())));
  constexpr int fewPieces = 6;
  if (const int count = isl_set_n_basic_set(merged.set_); count <= 1 || count > fewPieces) return merged;
  const Set whole = merged.hull();
  return whole.implies(merged) ? whole : merged;
}

Set Set::hull() const {
  return Set(isl_set_remove_redundancies(isl_set_from_basic_set(isl_set_unshifted_simple_hull(copy()))));
}

Set Set::shiftedHull() const {
  return Set(isl_set_remove_redundancies(isl_set_from_basic_set(isl_set_simple_hull(copy()))));
}

bool Set::isFlat() const {
  return !Set(isl_set_from_basic_set(isl_set_affine_hull(withoutStrides().copy()))).isEverything();
}

std::vector<Set> Set::pieces() const {
  const std::unique_ptr<isl_basic_set_list, decltype(&isl_basic_set_list_free)> list(
      checkedIsl(isl_set_get_basic_set_list(set_)), isl_basic_set_list_free);
  std::vector<Set> all;
  all.reserve(isl_basic_set_list_size(list.get()));
  for (int at = 0; at < isl_basic_set_list_size(list.get()); ++at)
    all.emplace_back(isl_set_from_basic_set(isl_basic_set_list_get_at(list.get(), at)));
  return all;
}

Set Set::given(const Set& context) const {
  return Set(isl_set_coalesce(isl_set_gist(isl_set_compute_divs(copy()), context.copy())));
}

Set Set::withoutStrides() const { return Set(isl_set_remove_divs(copy())); }

Affine Set::maximum(const Affine& value, const NameTest& free) const {
  const std::string result = "result";
  const Set graph = (*this & Affine::variable(result).equalTo(value)).without([&](const std::string& name) {
    return name != result && free(name);
  });
  if (graph.isEmpty()) return Affine::undefined();
  const int at = isl_set_find_dim_by_name(graph.set_, isl_dim_param, result.c_str());
  isl_set* line = isl_set_coalesce(isl_set_move_dims(graph.copy(), isl_dim_set, 0, isl_dim_param, at, 1));
  isl_pw_aff* greatest = isl_pw_aff_from_range(isl_set_dim_max(line, 0));
  return Affine::adopt(isl_pw_aff_coalesce(greatest));
}

Affine Set::minimum(const Affine& value, const NameTest& free) const { return -maximum(-value, free); }

std::vector<Set::Bounds> Set::boundsOf(const std::string& variable) const {
  const int at = isl_set_find_dim_by_name(set_, isl_dim_param, variable.c_str());
  if (at < 0) return {Bounds{}};
  const Set line(isl_set_remove_divs(isl_set_move_dims(copy(), isl_dim_set, 0, isl_dim_param, at, 1)));
  const std::unique_ptr<isl_basic_set_list, decltype(&isl_basic_set_list_free)> pieces(
      checkedIsl(isl_set_get_basic_set_list(line.set_)), isl_basic_set_list_free);
  std::vector<Bounds> all;
  for (int index = 0; index < isl_basic_set_list_size(pieces.get()); ++index) {
    isl_basic_set* piece = isl_basic_set_list_get_at(pieces.get(), index);
    std::pair<std::vector<isl_aff*>, std::vector<isl_aff*>> found;
    const isl_stat status = isl_basic_set_foreach_constraint(piece, collectBound, &found);
    isl_basic_set_free(piece);
    if (status != isl_stat_ok) throwIslFailure();
    Bounds& bounds = all.emplace_back();
    for (isl_aff* bound : found.first) bounds.lower.push_back(Affine::adopt(isl_pw_aff_from_aff(bound)));
    for (isl_aff* bound : found.second) bounds.upper.push_back(Affine::adopt(isl_pw_aff_from_aff(bound)));
  }
  return all;
}

Affine::Affine(Adopted, isl_pw_aff* owned) : function_(checkedIsl(owned)) {}
Affine Affine::adopt(isl_pw_aff* owned) { return {Adopted{}, owned}; }
Affine::Affine(std::int64_t constant) {
  const auto make = [](std::int64_t value) {
    return checkedIsl(isl_pw_aff_from_aff(isl_aff_val_on_domain_space(pointSpace(), islValue(value))));
  };
  static isl_pw_aff* const zero = make(0);
  function_ = constant == 0 ? isl_pw_aff_copy(zero) : make(constant);
}
Affine::Affine(const Affine& other) : function_(other.copy()) {}
Affine::~Affine() { isl_pw_aff_free(function_); }
isl_pw_aff* Affine::copy() const { return isl_pw_aff_copy(function_); }

Affine& Affine::operator=(const Affine& other) {
  if (this != &other) isl_pw_aff_free(std::exchange(function_, other.copy()));
  return *this;
}

Affine Affine::variable(const std::string& name) {
  return adopt(isl_pw_aff_param_on_domain_id(Set().copy(), islId(name)));
}

Affine Affine::undefined() { return Affine().on(Set::none()); }

Affine Affine::operator+(const Affine& other) const {
  if (function_ == Affine().function_) return other;
  if (other.function_ == Affine().function_) return *this;
  return adopt(isl_pw_aff_coalesce(isl_pw_aff_add(copy(), other.copy())));
}

Affine Affine::operator-(const Affine& other) const { return *this + -other; }

Affine Affine::operator*(std::int64_t factor) const {
  return adopt(isl_pw_aff_scale_val(copy(), islValue(factor)));
}

Affine Affine::operator/(std::int64_t divisor) const {
  return adopt(isl_pw_aff_tdiv_q(copy(), Affine(divisor).copy()));
}

Affine Affine::floorDivided(std::int64_t divisor) const {
  return adopt(isl_pw_aff_floor(isl_pw_aff_scale_down_val(copy(), islValue(divisor))));
}

Affine Affine::min(const Affine& other) const { return adopt(isl_pw_aff_min(copy(), other.copy())); }
Affine Affine::max(const Affine& other) const { return adopt(isl_pw_aff_max(copy(), other.copy())); }
Set Affine::operator<(const Affine& other) const { return Set(isl_pw_aff_lt_set(copy(), other.copy())); }
Set Affine::operator<=(const Affine& other) const { return Set(isl_pw_aff_le_set(copy(), other.copy())); }
Set Affine::equalTo(const Affine& other) const { return Set(isl_pw_aff_eq_set(copy(), other.copy())); }
Set Affine::domain() const { return Set(isl_pw_aff_domain(copy())); }
Affine Affine::on(const Set& where) const { return adopt(isl_pw_aff_intersect_domain(copy(), where.copy())); }

Affine Affine::orElse(const Affine& other) const {
  return adopt(isl_pw_aff_coalesce(isl_pw_aff_union_add(copy(), other.on(~domain()).copy())));
}

Affine Affine::given(const Set& context) const {
  if (linear()) return *this;
  const Affine simpler = adopt(isl_pw_aff_coalesce(isl_pw_aff_gist(copy(), context.copy())));
  constexpr int fewPieces = 8;
  const int count = isl_pw_aff_n_piece(simpler.function_);
  if (count < 2 || count > fewPieces) return simpler;
  // isl keeps apart pieces that agree only on their common edge, as those of max(0, x) + max(0, -x) do.
  std::vector<isl_aff*> pieces;
  const auto collect = [](isl_set* piece, isl_aff* function, void* user) {
    static_cast<std::vector<isl_aff*>*>(user)->push_back(function);
    isl_set_free(piece);
    return isl_stat_ok;
  };
  isl_pw_aff_foreach_piece(simpler.function_, collect, &pieces);
  std::vector<Affine> candidates;
  candidates.reserve(pieces.size());
  for (isl_aff* piece : pieces) candidates.push_back(adopt(isl_pw_aff_from_aff(piece)));
  const Set defined = domain() & context;
  for (const Affine& candidate : candidates)
    if (defined.implies(candidate.equalTo(*this))) return candidate.on(domain().given(context));
  return simpler;
}

Affine Affine::renamed(const Renaming& rename) const {
  isl_pw_aff* result = copy();
  for (int at = 0; at < isl_pw_aff_dim(function_, isl_dim_param); ++at)
    result = isl_pw_aff_set_dim_id(result, isl_dim_param, at,
                                   islId(rename(isl_pw_aff_get_dim_name(function_, isl_dim_param, at))));
  return adopt(result);
}

Affine Affine::substituted(const std::string& variable, const Affine& value) const {
  const int at = isl_pw_aff_find_dim_by_name(function_, isl_dim_param, variable.c_str());
  if (at < 0) return *this;
  isl_pw_aff* ofOne = isl_pw_aff_move_dims(copy(), isl_dim_in, 0, isl_dim_param, at, 1);
  return adopt(isl_pw_aff_coalesce(isl_pw_aff_pullback_pw_multi_aff(ofOne, asInput(value))));
}

std::optional<std::int64_t> Affine::constant() const {
  if (isl_pw_aff_n_piece(function_) != 1 || !islAnswer(isl_pw_aff_is_cst(function_))) return std::nullopt;
  isl_val* value = nullptr;
  const auto take = [](isl_set* piece, isl_aff* function, void* user) {
    *static_cast<isl_val**>(user) = isl_aff_get_constant_val(function);
    isl_set_free(piece);
    isl_aff_free(function);
    return isl_stat_ok;
  };
  isl_pw_aff_foreach_piece(function_, take, static_cast<void*>(&value));
  return takeInteger(value);
}

std::optional<Affine::Linear> Affine::linear() const {
  if (!islAnswer(isl_pw_aff_isa_aff(function_))) return std::nullopt;
  const std::unique_ptr<isl_aff, decltype(&isl_aff_free)> owned(checkedIsl(isl_pw_aff_as_aff(copy())),
                                                                isl_aff_free);
  isl_aff* function = owned.get();
  const std::optional<std::int64_t> constant = takeInteger(isl_aff_get_constant_val(function));
  if (!constant || isl_aff_dim(function, isl_dim_div) != 0) return std::nullopt;
  Linear sum{*constant};
  for (int at = 0; at < isl_aff_dim(function, isl_dim_param); ++at) {
    const std::optional<std::int64_t> factor =
        takeInteger(isl_aff_get_coefficient_val(function, isl_dim_param, at));
    if (!factor) return std::nullopt;
    if (*factor != 0) sum.factors[isl_aff_get_dim_name(function, isl_dim_param, at)] = *factor;
  }
  return sum;
}

std::int64_t Affine::commonFactor() const {
  std::int64_t factor = 0;
  if (isl_pw_aff_foreach_piece(function_, collectFactor, &factor) != isl_stat_ok) throwIslFailure();
  return factor;
}

bool Affine::isPlainly(const Affine& other) const { return (*this - other).constant() == 0; }

bool Affine::mentions(const std::string& variable) const {
  const int at = isl_pw_aff_find_dim_by_name(function_, isl_dim_param, variable.c_str());
  return at >= 0 && islAnswer(isl_pw_aff_involves_dims(function_, isl_dim_param, at, 1));
}

VariableNames Affine::variables() const {
  VariableNames names;
  for (int at = 0; at < isl_pw_aff_dim(function_, isl_dim_param); ++at)
    if (islAnswer(isl_pw_aff_involves_dims(function_, isl_dim_param, at, 1)))
      names.insert(isl_pw_aff_get_dim_name(function_, isl_dim_param, at));
  return names;
}

}  // namespace weft
