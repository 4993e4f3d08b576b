#include "analysis/Subscripts.h"

#include <algorithm>
#include <numeric>

#include "tree/Tree.h"

namespace weft {
namespace {

/// One access's index at the step under study.
struct Subscript {
  Access* access;
  Step* step;
};
using Strides = std::vector<Affine>;

/// Whether some ordinary parameters make `domain` run, and lie outside `bad`.
bool mayHold(const Set& bad, const Set& domain) { return isTolerable(bad | ~domain.without(names::varies)); }

Set outsideRow(const Affine& index, const Affine& length, const Set& domain) {
  return (domain & ((index < 0) | (index >= length))).without(names::varies);
}

Affine addedParameter(Nest& nest, const std::string& text) {
  const std::string name = names::parameter + text;
  if (!nest.parameter(name)) nest.parameters.push_back({.name = name, .text = text});
  return Affine::variable(name);
}

/// The product of the strides, as one affine value.
std::optional<Affine> productOf(Nest& nest, const Strides& strides) {
  if (strides.size() == 1) return strides.front();
  std::string text;
  for (const Affine& stride : strides) {
    const VariableNames variables = stride.variables();
    if (variables.size() != 1 || !stride.isPlainly(Affine::variable(*variables.begin()))) return std::nullopt;
    text += " * " + nest.parameter(*variables.begin())->text;
  }
  if (isJava(*nest.roots.front())) return addedParameter(nest, "(1L" + text + ")");
  return addedParameter(nest, "((long long)(1ULL" + text + "))");
}

/// Moves whole rows out of `column`, as in a[i * n + j + n].
void moveRowsOut(Affine& row, Affine& column, const Affine& length, std::int64_t rowsAtATime,
                 const Set& domain) {
  if (std::ranges::none_of(length.variables(),
                           [&](const std::string& name) { return column.mentions(name); }))
    return;
  for (const int rows : {0, 1, -1, 2, -2, 3, -3}) {
    if (!mayHold(outsideRow(column - length * rows, length, domain), domain)) continue;
    column = column - length * rows;
    row = row + rows * rowsAtATime;
    return;
  }
}

bool cutIntoRows(Nest& nest, const std::vector<Subscript>& subscripts) {
  std::vector<Strides> levels;
  for (const auto& [access, step] : subscripts)
    for (const Polynomial::Term& term : step->index->terms())
      if (std::ranges::none_of(levels, [&](const Strides& known) {
            return known.size() == term.strides.size() && stridesBeyond(known, term.strides);
          }))
        levels.push_back(term.strides);
  std::ranges::sort(levels, std::greater(), &Strides::size);
  for (const auto& [access, step] : subscripts)
    for (const Strides& level : levels) step->coordinates.push_back(step->index->factorOf(level));

  Set leaves = Set::none(), runs = Set::none();
  const Affine first = Affine::variable("first"), second = Affine::variable("second");
  std::int64_t rowsAtATime = 0;
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const std::optional<Strides> strides = stridesBeyond(levels[level - 1], levels[level]);
    const std::optional<Affine> stride = strides ? productOf(nest, *strides) : std::nullopt;
    if (!stride) return false;
    for (const auto& [access, step] : subscripts)
      rowsAtATime = std::gcd(rowsAtATime, step->coordinates[level - 1].commonFactor());
    const Affine length = *stride * std::max<std::int64_t>(rowsAtATime, 1);
    Set columns = Set::none();
    for (const auto& [access, step] : subscripts) {
      Affine& column = step->coordinates[level];
      moveRowsOut(step->coordinates[level - 1], column, length, rowsAtATime, access->domain);
      columns |= (access->domain & first.equalTo(column)).without([](const std::string& name) {
        return names::varies(name) && name != "first";
      });
    }
    columns = columns.simplified();
    runs = columns;
    leaves |=
        (columns & columns.substituted("first", second) & (first - second >= length)).without(names::varies);
  }
  if (levels.size() > 1 && !mayHold(leaves, runs)) return false;
  nest.leavesRow = (nest.leavesRow | leaves).simplified();
  return true;
}

/// The same for an inner dimension of a declared array, which the language says a subscript must not leave.
bool staysInRow(Nest& nest, const std::vector<Subscript>& subscripts, std::size_t depth) {
  const Path row = subscripts.front().access->path.prefix(depth);
  const Step& step = *subscripts.front().step;
  if (step.coordinates.size() != 1) return false;
  std::optional<Affine> length;
  if (step.limit) {
    length = static_cast<std::int64_t>(*step.limit);
  } else if (row.type()->size == 0 && !row.rootText.empty()) {
    const std::string text = row.text([](const Polynomial&) { return "0"; });
    length = addedParameter(nest, "((long long)(sizeof " + text + " / sizeof " + text + "[0]))");
  }
  Set leaves = Set::none();
  for (const auto& [access, own] : subscripts) {
    if (!length || !access->isCertain) continue;
    leaves |= outsideRow(own->coordinates.front(), *length, access->domain);
    if (!mayHold(leaves, access->domain)) return false;
  }
  nest.leavesRow = (nest.leavesRow | leaves).simplified();
  return true;
}

}  // namespace

void findCoordinates(Nest& nest) {
  std::set<std::string> written;
  for (const Access& access : nest.accesses)
    if (access.isWrite && access.path.isKnown()) written.insert(access.path.region());
  std::vector<std::pair<std::size_t, std::vector<Subscript>>> groups;
  std::map<std::string, std::size_t> groupOfShape;
  for (Access& access : nest.accesses) {
    if (!access.path.isKnown() || !written.contains(access.path.region())) continue;
    for (std::size_t depth = 0; depth < access.path.steps.size(); ++depth) {
      if (!access.path.steps[depth].index) continue;
      const auto [entry, isNew] =
          groupOfShape.emplace(access.path.region() + " " + access.path.shape(depth + 1), groups.size());
      if (isNew) groups.emplace_back(depth, std::vector<Subscript>());
      groups[entry->second].second.push_back({&access, &access.path.steps[depth]});
    }
  }
  std::vector<std::pair<Access*, std::size_t>> unknown;
  for (const auto& [depth, subscripts] : groups) {
    const std::vector<Step>& steps = subscripts.front().access->path.steps;
    const bool isInner =
        depth > 0 && steps[depth].kind == Step::Kind::Element && steps[depth - 1].isIndexed();
    if (cutIntoRows(nest, subscripts) && (!isInner || staysInRow(nest, subscripts, depth))) continue;
    for (const Subscript& subscript : subscripts) unknown.emplace_back(subscript.access, depth);
  }
  // A subscript that leaves its row makes those before it meaningless too.
  for (const auto& [access, depth] : unknown) {
    std::vector<Step>& steps = access->path.steps;
    steps[depth].coordinates.clear();
    for (std::size_t at = depth; at > 0 && steps[at].kind == Step::Kind::Element && steps[at - 1].isIndexed();
         --at)
      steps[at - 1].coordinates.clear();
  }
}

}  // namespace weft
