#pragma once

#include "analysis/Polyhedra.h"

namespace weft {

/// How the variables of a nest's sets are named: each kind has its own first character.
namespace names {
/// A value that is fixed while the nest runs.
constexpr char parameter = '$';
/// The counter of a loop of the nest.
constexpr char counter = '#';
/// The counter of a loop inside one statement.
constexpr char inner = '%';
/// The row of a table of pointers.
constexpr char row = '@';

inline bool isParameter(const std::string& name) { return name.front() == parameter; }
inline bool varies(const std::string& name) { return !isParameter(name); }
inline bool isInner(const std::string& name) { return name.front() == inner; }
/// The same variable in the later of two iterations.
inline std::string later(const std::string& name) { return isParameter(name) ? name : name + "'"; }
}  // namespace names

/// A sum of affine values, each multiplied by strides that are fixed while the nest runs: i * n + j.
class Polynomial {
public:
  struct Term {
    std::vector<Affine> strides;
    Affine factor;
  };

  Polynomial(const Affine& value = {}) : terms_{{{}, value}} {}

  /// The first has no strides, and no two have the same.
  const std::vector<Term>& terms() const { return terms_; }
  std::optional<Affine> affine() const;
  std::optional<std::int64_t> constant() const;
  VariableNames variables() const;
  bool isFixed() const;
  bool isPlainly(const Polynomial& other) const { return (*this - other).constant() == 0; }
  /// Where it is defined.
  Set domain() const;
  /// The factor of these strides; 0 if there is none.
  Affine factorOf(const std::vector<Affine>& strides) const;

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator*(std::int64_t factor) const;
  /// Nothing unless one of the two is fixed.
  std::optional<Polynomial> times(const Polynomial& other) const;
  /// Applies `change` to each factor.
  Polynomial mapped(const std::function<Affine(const Affine&)>& change) const;
  void add(const Term& term);

private:
  std::vector<Term> terms_;
};

/// The strides that `longer` has beyond those of `shorter`; nothing unless it has all of them.
std::optional<std::vector<Affine>> stridesBeyond(const std::vector<Affine>& longer,
                                                 const std::vector<Affine>& shorter);

/// Bounds on the values that some polynomials take. They hold where `needs` does: no stride is negative.
struct ValueRange {
  Polynomial least;
  Polynomial greatest;
  Set needs;
};
/// Each value is taken over its own set, for all values of the `free` variables.
ValueRange extentOf(const std::vector<std::pair<Polynomial, Set>>& values, const NameTest& free);

/// Whether some ordinary values of the parameters, neither tiny nor huge, lie outside `bad`.
bool isTolerable(const Set& bad);

}  // namespace weft
