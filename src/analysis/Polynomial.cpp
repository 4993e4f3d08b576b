#include "analysis/Polynomial.h"

#include <algorithm>

namespace weft {
namespace {

/// Larger factors could overflow the 64 bits in which bounds and guards are computed.
constexpr std::int64_t largestFactor = 1 << 22;

bool sameStrides(const std::vector<Affine>& a, const std::vector<Affine>& b) {
  return a.size() == b.size() && stridesBeyond(a, b);
}

bool isOneVariable(const Polynomial& value) {
  const VariableNames variables = value.variables();
  return variables.size() == 1 && value.isPlainly(Affine::variable(*variables.begin()));
}

}  // namespace

std::optional<std::vector<Affine>> stridesBeyond(const std::vector<Affine>& longer,
                                                 const std::vector<Affine>& shorter) {
  std::vector<Affine> left = longer;
  for (const Affine& stride : shorter) {
    const auto match =
        std::ranges::find_if(left, [&](const Affine& other) { return other.isPlainly(stride); });
    if (match == left.end()) return std::nullopt;
    left.erase(match);
  }
  return left;
}

std::optional<Affine> Polynomial::affine() const {
  return terms_.size() == 1 ? std::optional(terms_.front().factor) : std::nullopt;
}

std::optional<std::int64_t> Polynomial::constant() const {
  return terms_.size() == 1 ? terms_.front().factor.constant() : std::nullopt;
}

VariableNames Polynomial::variables() const {
  VariableNames all;
  for (const Term& term : terms_) {
    all.merge(term.factor.variables());
    for (const Affine& stride : term.strides) all.merge(stride.variables());
  }
  return all;
}

bool Polynomial::isFixed() const { return std::ranges::all_of(variables(), names::isParameter); }

Set Polynomial::domain() const {
  Set defined;
  for (const Term& term : terms_) defined &= term.factor.domain();
  return defined;
}

Affine Polynomial::factorOf(const std::vector<Affine>& strides) const {
  const auto found =
      std::ranges::find_if(terms_, [&](const Term& term) { return sameStrides(term.strides, strides); });
  return found == terms_.end() ? Affine() : found->factor;
}

void Polynomial::add(const Term& term) {
  auto same =
      std::ranges::find_if(terms_, [&](const Term& own) { return sameStrides(own.strides, term.strides); });
  if (same == terms_.end()) same = terms_.insert(same, {term.strides, 0});
  same->factor = same->factor + term.factor;
  if (same != terms_.begin() && same->factor.constant() == 0) terms_.erase(same);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const Term& term : other.terms_) sum.add(term);
  return sum;
}

Polynomial Polynomial::operator*(std::int64_t factor) const {
  return mapped([&](const Affine& own) { return own * factor; });
}

std::optional<Polynomial> Polynomial::times(const Polynomial& other) const {
  for (const auto& [scaled, scale] : {std::pair(this, &other), std::pair(&other, this)}) {
    const std::optional<std::int64_t> factor = scale->constant();
    if (factor && -largestFactor <= *factor && *factor <= largestFactor) return *scaled * *factor;
  }
  if (constant() || other.constant()) return std::nullopt;
  // In (h - 1) * w the stride is w.
  if (!other.isFixed() || (isFixed() && isOneVariable(*this) && !isOneVariable(other)))
    return isFixed() ? other.times(*this) : std::nullopt;
  Polynomial product;
  for (const Term& fixed : other.terms_) {
    const std::optional<std::int64_t> scale = fixed.factor.constant();
    for (Term term : terms_) {
      term.strides.insert(term.strides.end(), fixed.strides.begin(), fixed.strides.end());
      if (scale)
        term.factor = term.factor * *scale;
      else
        term.strides.push_back(fixed.factor);
      product.add(term);
    }
  }
  return product;
}

Polynomial Polynomial::mapped(const std::function<Affine(const Affine&)>& change) const {
  Polynomial result;
  for (const Term& term : terms_) result.add({term.strides, change(term.factor)});
  return result;
}

ValueRange extentOf(const std::vector<std::pair<Polynomial, Set>>& values, const NameTest& free) {
  std::vector<std::vector<Affine>> products;
  for (const auto& [value, where] : values)
    for (const Polynomial::Term& term : value.terms())
      if (std::ranges::none_of(products, [&](const auto& known) { return sameStrides(known, term.strides); }))
        products.push_back(term.strides);

  ValueRange extent;
  const std::string taken = "taken";
  const auto isTaken = [&](const std::string& name) { return name == taken; };
  for (const std::vector<Affine>& strides : products) {
    Set factors = Set::none();
    for (const auto& [value, where] : values)
      factors |= (where & Affine::variable(taken).equalTo(value.factorOf(strides)))
                     .without([&](const std::string& name) { return !isTaken(name) && free(name); });
    // A superset will do, and one without divisions is far cheaper to bound.
    factors = factors.withoutStrides().simplified();
    extent.least.add({strides, factors.minimum(Affine::variable(taken), isTaken)});
    extent.greatest.add({strides, factors.maximum(Affine::variable(taken), isTaken)});
    for (const Affine& stride : strides) extent.needs &= stride >= 0;
  }
  return extent;
}

bool isTolerable(const Set& bad) {
  constexpr std::int64_t small = 8, large = 1 << 20;
  Set ordinary;
  for (const std::string& name : bad.variables())
    ordinary &= (Affine::variable(name) >= small) & (Affine::variable(name) <= large);
  return !ordinary.implies(bad);
}

}  // namespace weft
