#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

struct isl_set;
struct isl_pw_aff;

/// Integer sets and piecewise affine functions of named variables, on isl.
///
/// Counters and parameters alike are variables with a name, so any two values combine without a common
/// space. Every operation throws Obstacle once the budget is spent.
namespace weft {

class Affine;
using VariableNames = std::set<std::string>;
using NameTest = std::function<bool(const std::string&)>;
using Renaming = std::function<std::string(const std::string&)>;

/// How many steps of isl one recipe or one question may take: a few seconds' worth.
constexpr unsigned long analysisBudget = 4'000'000;
/// Starts a new budget.
void renewAnalysisBudget();

/// The values of the variables for which some condition holds.
class Set {
public:
  /// All values.
  Set();
  static Set none();
  /// Takes `owned` over.
  explicit Set(isl_set* owned);
  Set(const Set& other);
  Set& operator=(const Set& other);
  ~Set();

  Set operator&(const Set& other) const;
  Set operator|(const Set& other) const;
  Set operator-(const Set& other) const;
  Set operator~() const { return Set() - *this; }
  Set& operator&=(const Set& other) { return *this = *this & other; }
  Set& operator|=(const Set& other) { return *this = *this | other; }

  bool isEmpty() const;
  bool implies(const Set& other) const;
  bool isEverything() const { return Set().implies(*this); }
  VariableNames variables() const;

  /// Where some values of the `dropped` variables exist that satisfy it.
  Set without(const NameTest& dropped) const;
  Set without(const std::string& dropped) const;
  /// A superset of that, which is quick to find and needs no division: the values needn't be whole.
  Set roughlyWithout(const NameTest& dropped) const;
  Set renamed(const Renaming& rename) const;
  Set substituted(const std::string& variable, const Affine& value) const;
  /// The same set, written as simply as possible.
  Set simplified() const;
  /// A simpler set that agrees with this one wherever `context` holds.
  Set given(const Set& context) const;
  /// A superset that needs no division to describe.
  Set withoutStrides() const;
  /// A convex superset, from the constraints that all of its pieces satisfy.
  Set hull() const;
  /// A tighter one, which may also move a constraint outward.
  Set shiftedHull() const;
  /// Whether an equality holds throughout it.
  bool isFlat() const;
  /// Its convex pieces, which may overlap.
  std::vector<Set> pieces() const;

  /// The greatest `value` over the `free` variables, as a function of the others, where the set has any.
  /// It must be bounded.
  Affine maximum(const Affine& value, const NameTest& free) const;
  Affine minimum(const Affine& value, const NameTest& free) const;

  struct Bounds {
    std::vector<Affine> lower;
    std::vector<Affine> upper;
  };
  /// The limits that each convex piece puts on `variable`.
  std::vector<Bounds> boundsOf(const std::string& variable) const;

  /// A new reference, for isl functions that take one.
  isl_set* copy() const;

private:
  isl_set* set_;
};

/// A function of the variables that is affine piece by piece. It may be undefined in places.
class Affine {
public:
  Affine(std::int64_t constant = 0);
  static Affine variable(const std::string& name);
  static Affine undefined();
  /// Takes `owned` over.
  static Affine adopt(isl_pw_aff* owned);
  Affine(const Affine& other);
  Affine& operator=(const Affine& other);
  ~Affine();

  Affine operator+(const Affine& other) const;
  Affine operator-(const Affine& other) const;
  Affine operator-() const { return *this * -1; }
  Affine operator*(std::int64_t factor) const;
  /// The divisors are positive. `/` and `%` round toward zero, as in C.
  Affine operator/(std::int64_t divisor) const;
  Affine operator%(std::int64_t divisor) const { return *this - *this / divisor * divisor; }
  Affine floorDivided(std::int64_t divisor) const;
  Affine min(const Affine& other) const;
  Affine max(const Affine& other) const;

  Set operator<(const Affine& other) const;
  Set operator<=(const Affine& other) const;
  Set operator>(const Affine& other) const { return other < *this; }
  Set operator>=(const Affine& other) const { return other <= *this; }
  Set equalTo(const Affine& other) const;

  Set domain() const;
  Affine on(const Set& where) const;
  /// `other` wherever this one is undefined.
  Affine orElse(const Affine& other) const;
  Affine given(const Set& context) const;
  Affine renamed(const Renaming& rename) const;
  Affine substituted(const std::string& variable, const Affine& value) const;

  std::optional<std::int64_t> constant() const;
  struct Linear {
    std::int64_t constant = 0;
    std::map<std::string, std::int64_t> factors;
  };
  /// Its terms, if it is one sum that is defined everywhere.
  std::optional<Linear> linear() const;
  /// A number that divides all of its values; 0 if it is zero.
  std::int64_t commonFactor() const;
  /// Whether both are written alike, which is enough for them to be equal.
  bool isPlainly(const Affine& other) const;
  bool mentions(const std::string& variable) const;
  VariableNames variables() const;

  isl_pw_aff* copy() const;

private:
  struct Adopted {};
  Affine(Adopted, isl_pw_aff* owned);

  isl_pw_aff* function_;
};

/// Throws for the failure that isl has just reported.
[[noreturn]] void throwIslFailure();

}  // namespace weft
