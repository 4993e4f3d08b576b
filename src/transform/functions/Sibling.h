#pragma once

#include <string>

#include "program/Program.h"

namespace weft {

/// The `const` and `volatile` after a method's parameters.
std::string qualifiersOfThis(const Node& function);

/// A new function that can hold code of an existing one: it lies in the same class or namespace, and has the
/// same template parameters and `this`.
class Sibling {
public:
  /// Throws Obstacle if the function can have none. Without `hasThis`, a method's sibling is static.
  Sibling(Program& program, const Node& function, std::string name, bool hasThis);

  /// How the existing function calls it.
  std::string callee() const;
  /// Plans its definition after the existing function, and a declaration where one is needed. One in another
  /// file is queued by `commit`. `body` includes the braces.
  Handle plan(EditPlan& plan, const std::string& resultType, const std::string& parameters,
              const Snippet& body);
  /// Queues `plan`, and the declaration in another file.
  void commit(const EditPlan& plan);

private:
  std::string specifiers(bool isOutOfLine) const;

  Program& program_;
  const Node& function_;
  std::string name_;
  bool hasThis_;
  /// The `Box<T>::` of a definition outside its class or namespace.
  std::string qualifier_;
  /// The existing function's declaration inside that class or namespace.
  const Node* home_;
  EditPlan elsewhere_;
};

}  // namespace weft
