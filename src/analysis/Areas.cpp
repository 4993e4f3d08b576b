#include "analysis/Areas.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "tree/Tree.h"

namespace weft {
namespace {

/// How many of its steps lead to the array in which a path's area lies, and to that array's first element.
std::size_t originDepth(const Path& path, bool hasRows) {
  const std::size_t region = path.regionDepth();
  if (hasRows) return region;
  for (std::size_t at = region > 0 ? region - 1 : 0; at < path.steps.size(); ++at) {
    const Step& step = path.steps[at];
    if (step.sharesStorage()) return at;
    const bool onlyLeadsOn = step.kind == Step::Kind::Pointee && step.isAtZero() &&
                             at + 1 < path.steps.size() && path.steps[at + 1].field;
    if (step.isIndexed() && !onlyLeadsOn) return at + 1;
  }
  return path.steps.size();
}

class AreaFinder {
public:
  AreaFinder(const Nest& nest, std::vector<Access*> accesses, std::size_t depth)
      : nest_(nest), accesses_(std::move(accesses)), depth_(depth), sample_(accesses_.front()->path) {
    for (const Access* access : accesses_) domains_.push_back(access->domain);
  }

  /// A Java guard compares references, which it may read freely, so it needs extents only to test subscripts.
  Area find(bool needsExtents) {
    area_.origin = sample_.prefix(depth_);
    area_.isWritten = std::ranges::any_of(accesses_, &Access::isWrite);
    const std::string name = "'" + sample_.arrayName() + "'";
    if (std::ranges::any_of(accesses_, [](const Access* access) { return access->path.rootText.empty(); }))
      area_.unguardable = name + " can't be named where the nest stands";
    else if (!findRows())
      area_.unguardable = "it is not known which rows of " + name + " are used";
    else if (needsExtents && !findSubscripts())
      area_.unguardable = "it is not known which elements of " + name + " are used";
    else if (!isJava(*nest_.roots.front()) && !findReadable())
      area_.unguardable = "a guard can't read the pointers to " + name + ", which the nest may never read";
    return std::move(area_);
  }

private:
  static bool isFree(const std::string& name) { return names::varies(name) && name.front() != names::row; }

  bool findRows() {
    for (std::size_t at = 0; at + 1 < sample_.regionDepth(); ++at) {
      if (!sample_.steps[at].isIndexed()) continue;
      const std::string variable = fmt::format("{}{}", names::row, at);
      const Affine row = Affine::variable(variable);
      const std::optional<Polynomial>& first = sample_.steps[at].index;
      if (first && first->isFixed() && std::ranges::all_of(accesses_, [&](const Access* access) {
            return access->path.steps[at].index && access->path.steps[at].index->isPlainly(*first);
          }))
        continue;
      Set rows = Set::none();
      for (std::size_t which = 0; which < accesses_.size(); ++which) {
        const std::optional<Polynomial>& index = accesses_[which]->path.steps[at].index;
        if (!index || !index->affine()) return false;
        domains_[which] &= row.equalTo(*index->affine());
        rows |= domains_[which].without(isFree);
      }
      const auto isThisOrLater = [&](const std::string& name) { return name == variable; };
      rows = rows.simplified();
      area_.rows.push_back({variable, rows.minimum(row, isThisOrLater), rows.maximum(row, isThisOrLater)});
      area_.origin.steps[at].index = row;
    }
    area_.touched = Set::none();
    for (const Set& domain : domains_) area_.touched |= domain.without(isFree);
    area_.touched = area_.touched.simplified();
    return true;
  }

  bool findSubscripts() {
    if (depth_ == 0 || !sample_.steps[depth_ - 1].isIndexed()) return true;
    area_.origin.steps.back().index = Polynomial();
    for (std::size_t at = depth_ - 1;; ++at) {
      std::vector<std::pair<Polynomial, Set>> values;
      for (std::size_t which = 0; which < accesses_.size(); ++which) {
        const std::vector<Step>& steps = accesses_[which]->path.steps;
        if (at >= depth_ && (at >= steps.size() || steps[at].kind != Step::Kind::Element)) return true;
        const Step& step = steps[at];
        if (step.index) {
          values.emplace_back(*step.index, domains_[which]);
        } else if (step.kind == Step::Kind::Item) {
          return area_.isWholeSequence = true;
        } else if (step.limit) {
          values.emplace_back(Affine(0), domains_[which]);
          values.emplace_back(Affine(static_cast<std::int64_t>(*step.limit) - 1), domains_[which]);
        } else {
          return at >= depth_;
        }
      }
      const ValueRange extent = extentOf(values, isFree);
      area_.needs &= extent.needs;
      area_.subscripts.emplace_back(extent, sample_.prefix(at + 1));
    }
  }

  /// For which parameters and rows the nest surely reads the pointer or vector at the end of `holder`.
  Set surelyRead(const Path& holder) const {
    Set read = Set::none();
    for (const Access& access : nest_.accesses) {
      if (!access.isCertain || !access.path.isNameable() || access.path.shape() != holder.shape()) continue;
      Set same = access.domain;
      for (std::size_t at = 0; at < holder.steps.size(); ++at) {
        if (!holder.steps[at].index) continue;
        const std::optional<Affine> apart = (*holder.steps[at].index - *access.path.steps[at].index).affine();
        same &= apart ? apart->equalTo(0) : Set::none();
      }
      read |= same.without(isFree);
    }
    return read.simplified();
  }

  bool findReadable() {
    const bool isSure = std::ranges::any_of(accesses_, &Access::isCertain);
    const std::size_t start = sample_.root == Path::Root::This ? 1 : 0;
    bool mayFault = false;
    std::vector<Path> pointers;
    for (std::size_t at = start; at < depth_; ++at) {
      const Step& step = area_.origin.steps[at];
      const Path holder = area_.origin.prefix(at);
      if (step.isIndirect() && (mayFault || !pointers.empty())) {
        Set safe = surelyRead(holder);
        if (!mayFault) safe |= surelyFollowed(nest_, pointers.back(), names::isParameter);
        const Set unread = (area_.touched - safe).without(names::varies);
        if (!isTolerable(unread | ~area_.touched.without(names::varies))) return false;
        area_.needs &= ~unread;
      }
      const bool leadsToField = step.kind == Step::Kind::Pointee && step.isAtZero() && at + 1 < depth_ &&
                                area_.origin.steps[at + 1].field;
      if (leadsToField && !mayFault)
        pointers.push_back(holder);
      else if (step.isIndexed())
        mayFault = true;
    }
    if (!isSure) area_.pointers = std::move(pointers);
    return true;
  }

  const Nest& nest_;
  std::vector<Access*> accesses_;
  std::size_t depth_;
  const Path& sample_;
  std::vector<Set> domains_;
  Area area_;
};

bool mayUseRows(const Path& path) {
  const std::size_t depth = path.regionDepth();
  return depth > 1 &&
         std::any_of(path.steps.begin(), path.steps.begin() + static_cast<std::ptrdiff_t>(depth) - 1,
                     [](const Step& step) { return step.isIndexed() && !step.isAtZero(); });
}

bool isUnchangedParameter(const Path& path, const Node& place) {
  if (path.regionDepth() != 1 || !path.variable || path.variable->kind != Symbol::Kind::Parameter)
    return false;
  return !escapes(*path.variable, place) &&
         std::ranges::none_of(place.enclosingCallable()->descendants(), [&](const Node& node) {
           return node.kind == Kind::Binary && node.text == "=" &&
                  variableOf(*node.child(Role::Left)) == path.variable;
         });
}

/// Whether nothing but its own region's accesses can reach what `own` leads to.
bool isShieldedFrom(const Path& own, const Path& other, const Node& place) {
  if (own.root != Path::Root::Variable) return false;
  const bool otherIsDeclared = other.root == Path::Root::Variable && other.regionDepth() == 0;
  if (own.regionDepth() == 0) {
    const Type* type = own.variable->type;
    while (type->kind == Type::Kind::Array) type = type->element;
    return otherIsDeclared || !escapes(*own.variable, place) ||
           (type->isConst && type->isTrivial && type->kind != Type::Kind::Record);
  }
  return own.variable->type->isRestrict && own.variable != other.variable &&
         isUnchangedParameter(own, place) && (otherIsDeclared || isUnchangedParameter(other, place));
}

/// Storing a number or a pointer doesn't change where a vector keeps its elements.
bool sparesHeader(const Access& header, const Access& other) {
  const Type* stored = other.path.isKnown() ? other.path.type() : other.node->type;
  return isOfKind(header.path.type(), Type::Kind::Sequence) && !header.isWrite &&
         !header.path.type()->length && !other.isOpaque && stored && stored->kind != Type::Kind::Record &&
         stored->kind != Type::Kind::Sequence;
}

/// Java reaches a field only by its name, and an element only through an array of a type that can hold it.
Overlap overlapInJava(const Path& a, const Path& b, bool areGuardable) {
  const auto nameOfObject = [](const Path& path) {
    return path.steps.empty() ? path.variable : path.steps.back().field;
  };
  const bool areReferences =
      isOfKind(a.type(), Type::Kind::Pointer) && isOfKind(b.type(), Type::Kind::Pointer);
  if (nameOfObject(a) != nameOfObject(b) ||
      (!nameOfObject(a) && !areReferences && a.type()->unqualified != b.type()->unqualified))
    return Overlap::Never;
  return areGuardable && !a.steps.empty() && !b.steps.empty() ? Overlap::NotIfApart : Overlap::Presumed;
}

}  // namespace

void findReaches(Nest& nest) {
  std::vector<std::vector<Access*>> groups;
  std::map<std::string, std::size_t> groupOfKind;
  const auto isNeededAnyway = [](const Access& hazard) {
    return hazard.statement < 0 || !hazard.feeds.empty();
  };
  for (Access& hazard : nest.hazards) {
    if (hazard.domain.isEmpty()) continue;
    if (!hazard.path.isKnown()) {
      nest.reaches.push_back(
          {{.unguardable = "it depends on data"}, hazard.node, {}, isNeededAnyway(hazard)});
      continue;
    }
    // One whose subscript is not known stays apart, to take the blame.
    const std::string kind =
        fmt::format("{} {} {} {} {}", hazard.path.shape(), hazard.readsLength, hazard.path.isNameable(),
                    isNeededAnyway(hazard), hazard.feeds.empty() ? "" : hazard.feeds.front());
    const auto [entry, isNew] = groupOfKind.emplace(kind, groups.size());
    if (isNew) groups.emplace_back();
    groups[entry->second].push_back(&hazard);
  }
  for (const std::vector<Access*>& group : groups) {
    const Access& first = *group.front();
    const Type* holder = first.path.prefix(first.path.steps.size() - 1).type();
    const bool usesElements = holder && holder->isArrayReference && !first.readsLength;
    nest.reaches.push_back({AreaFinder(nest, group, first.path.steps.size()).find(usesElements), first.node,
                            first.feeds.empty() ? "" : first.feeds.front(), isNeededAnyway(first)});
  }
}

void requireGuardable(const Reach& reach) {
  if (reach.area.unguardable.empty()) return;
  throw Obstacle("an exception might be thrown in another state than before",
                 {{reach.node, fmt::format("no guard can show that {} doesn't throw: {}",
                                           excerptOf(*reach.node), reach.area.unguardable)}});
}

Set surelyFollowed(const Nest& nest, const Path& pointer, const NameTest& isKnown) {
  const std::size_t depth = pointer.steps.size();
  const auto isPlain = [](const Step& step) { return !step.isIndexed() || step.isAtZero(); };
  Set followed = Set::none();
  for (const Access& access : nest.accesses) {
    const Path& path = access.path;
    if (!access.isCertain || !path.isKnown() || path.steps.size() <= depth ||
        path.shape(depth) != pointer.shape() || path.steps[depth].isCast ||
        !std::ranges::all_of(path.prefix(depth + 1).steps, isPlain))
      continue;
    if (const Set when = access.domain.without(names::varies); std::ranges::all_of(when.variables(), isKnown))
      followed |= when;
  }
  return followed.simplified();
}

void findAreas(Nest& nest) {
  std::set<std::string> regionsWithRows;
  for (const Access& access : nest.accesses)
    if (access.path.isKnown() && mayUseRows(access.path)) regionsWithRows.insert(access.path.region());
  std::vector<std::pair<std::size_t, std::vector<Access*>>> groups;
  std::map<std::string, int> areaOfShape;
  for (Access& access : nest.accesses) {
    if (!access.path.isKnown()) continue;
    const std::size_t depth = originDepth(access.path, regionsWithRows.contains(access.path.region()));
    const auto [entry, isNew] =
        areaOfShape.emplace(access.path.shape(depth), static_cast<int>(groups.size()));
    if (isNew) groups.emplace_back(depth, std::vector<Access*>());
    groups[access.area = entry->second].second.push_back(&access);
  }
  for (auto& [depth, accesses] : groups)
    nest.areas.push_back(AreaFinder(nest, std::move(accesses), depth).find(!isJava(*nest.roots.front())));
}

Overlap overlapOf(const Nest& nest, const Access& a, const Access& b) {
  if (a.privateIndex >= 0 || b.privateIndex >= 0)
    return a.privateIndex == b.privateIndex ? Overlap::WhereSubscriptsAgree : Overlap::Never;
  const bool areKnown = a.path.isKnown() && b.path.isKnown();
  const bool areGuardable =
      areKnown && nest.areas[a.area].unguardable.empty() && nest.areas[b.area].unguardable.empty();
  if (areKnown && a.path.region() == b.path.region()) {
    if (!areGuardable && (mayUseRows(a.path) || mayUseRows(b.path))) return Overlap::Presumed;
    return fieldsMayOverlap(a.path, b.path) ? Overlap::WhereSubscriptsAgree : Overlap::Never;
  }
  const Node& place = *nest.roots.front();
  if (areKnown && isJava(place)) return overlapInJava(a.path, b.path, areGuardable);
  if (isShieldedFrom(a.path, b.path, place) || isShieldedFrom(b.path, a.path, place) || sparesHeader(a, b) ||
      sparesHeader(b, a))
    return Overlap::Never;
  return areGuardable ? Overlap::NotIfApart : Overlap::Presumed;
}

}  // namespace weft
