#pragma once

#include <map>

#include "analysis/Formula.h"
#include "analysis/Path.h"

namespace weft {

/// The text of an expression.
struct Spelled {
  enum class Level { Conditional, Or, And, Comparison, Sum, Product, Operand };

  std::string text;
  Level level = Level::Operand;
  /// Its type has 64 bits. Otherwise it is `int`.
  bool isWide = false;

  /// The text, in parentheses unless it binds at least as tightly as `wanted`.
  std::string as(Level wanted) const { return level < wanted ? "(" + text + ")" : text; }
};

/// Writes a model's values as C or Java. Every step is computed as an `int` if it surely fits, and else in 64
/// bits, so no bound or guard overflows.
class Speller {
public:
  explicit Speller(bool isJava = false) : isJava_(isJava) {}
  bool isJava() const { return isJava_; }

  /// A null type is `long long`.
  void define(const std::string& variable, std::string text, const Type* type);
  /// A variable that holds `value`, so that its range is known.
  void defineAlias(const std::string& variable, std::string text, const Type* type, const Affine& value);
  void forget(const std::string& variable) { variables_.erase(variable); }
  bool knows(const std::string& variable) const { return variables_.contains(variable); }
  /// Paths that start at `variable` start at `text` instead.
  void defineRoot(const Symbol& variable, std::string text) { roots_[&variable] = std::move(text); }

  Spelled formula(const Formula& formula, const Set& context) const;
  Spelled number(const Polynomial& value, const Set& context) const;
  /// The same for one that fits an index, which in Java must be an `int`.
  std::string subscript(const Polynomial& value, const Set& context) const;
  /// The same modulo 2^64, for a value that may not fit.
  std::string wrapping(const Polynomial& value, const Set& context) const;
  Spelled condition(const Set& holds, const Set& context) const;
  /// A formula whose value fits `type`, converted to it.
  Spelled converted(const Formula& value, const Type* type, const Set& context) const;
  std::string object(const Path& path, const Set& context) const;
  std::string address(const Path& path, const Set& context) const;

  /// How a variable of that type is declared, without its qualifiers.
  static std::string declaration(const Type* type, const std::string& name);
  /// The same in either language, for a null type too; and for one that never changes.
  std::string local(const Type* type, const std::string& name) const;
  std::string constant(const Type* type, const std::string& name) const;
  /// A statement that declares a variable, or an array of `length`, which is assigned before it is read.
  std::string unset(const Type* type, const std::string& name, std::optional<std::int64_t> length = {}) const;
  /// Java's. Throws Obstacle for a type that it can't make arrays of.
  static std::string newArray(const Type* element, const std::string& length);
  /// A 64-bit literal.
  std::string wide(std::int64_t value) const;
  static Spelled cast(const Spelled& value, const Type* type);

private:
  struct Variable {
    std::string text;
    const Type* type = nullptr;
    std::optional<Affine> value;
  };

  Spelled widened(const Spelled& value) const;
  Spelled arithmetic(const Formula& formula, const Set& context) const;
  Spelled comparison(const Formula& formula, const Set& context) const;
  bool fitsInt(const Formula& formula, const Set& context) const;
  Path rooted(Path path) const;

  bool isJava_;
  std::map<std::string, Variable> variables_;
  std::map<const Symbol*, std::string> roots_;
};

Formula constantFormula(std::int64_t value);
Formula variableFormula(std::string variable);

}  // namespace weft
