#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "program/Program.h"

namespace weft {

/// An object that some code reaches, in the terms of that code's caller.
struct ReachedObject {
  enum class Kind {
    /// Lives and dies within the code, or is a literal.
    Own,
    /// A parameter that is passed by value.
    Copy,
    Global,
    /// What a parameter, or `this`, points or refers to.
    Argument,
    Unknown
  };

  Kind kind = Kind::Own;
  /// Null for `this`.
  const Symbol* root = nullptr;
  /// Empty for all of it.
  std::string field;
  /// It is an element or a part, so a member of it is no field of the root.
  bool isPart = false;
  /// It lies behind a pointer that the root holds.
  bool isBeyond = false;

  auto operator<=>(const ReachedObject&) const = default;
};

/// Follows pointers and references through some code and all that it calls, whatever the order of statements.
class Places {
public:
  using Objects = std::set<ReachedObject>;

  Places(Program& program, const Node& code);

  /// The code and the definitions that it may run.
  const std::vector<const Node*>& parts() const { return parts_; }
  /// The definition that a call or a construction surely runs; null if the program has none.
  const Node* calleeOf(const Node& call) const;
  /// What an expression may name.
  Objects namedBy(const Node& expression);
  /// What a pointer or an array may point to.
  Objects pointedToBy(const Node& expression);

private:
  /// An expression that a pointer is set from, or that a reference is bound to. Null for an unknown one.
  struct Source {
    const Node* expression = nullptr;
    bool isBound = false, isPart = false;
  };

  void collect(const Node& node);
  void collectCall(const Node& call);
  /// `holder` is a variable's symbol, a method for its `this`, or a function's body for its result.
  Objects heldBy(const void* holder);
  Objects thisAt(const Node& node);
  Objects member(const Node& access);
  Objects element(const Node& access);
  Objects returnedBy(const Node& call);

  Program& program_;
  const Node& code_;
  std::vector<const Node*> parts_;
  std::map<const Node*, const Node*> callees_;
  std::multimap<const void*, Source> sources_;
  std::set<const void*> following_;
  unsigned steps_ = 0;
};

}  // namespace weft
