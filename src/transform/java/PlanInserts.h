#pragma once

#include "transform/code/PlanStatement.h"

/// The forms that inserted code takes in Java. docs/java.md shows them.
namespace weft::java {

/// Plans code that runs just before or after `expression`. Plans nothing for one that the compiler evaluates.
void planAroundExpression(const Insertion& insertion, const Node& expression, Side side);
/// The same inside a switch expression, which takes the place of `node`.
void planAroundValue(const Insertion& insertion, const Node& node, Side side);
/// Plans code that runs when `part` is left in any way: a body, a branch or a statement that jumps. Of a
/// block it encloses what follows `after`, if that is given.
void planFinally(const Insertion& insertion, const Node& part, const Node* after = nullptr);
/// Makes a statement of the expression that a lambda returns or a case yields. It also needs braces.
void planAsStatement(EditPlan& plan, const Node& part);
/// Plans members at either end of a class, and after the constants of an enum.
void planMembers(const Insertion& insertion, const Node& record, Side side);

/// A declaration of `name` that can take the value of `expression`, and then its place.
std::string declarationFor(const Node& expression, const std::string& name);
/// Whether javac computes it, and other code may depend on that.
bool isCompileTimeConstant(const Node& expression);

/// The layers of the text that follows `this(...);` or `super(...);`, which has to stay first.
namespace afterConstructorCall {
constexpr int bodyStart = 300;
constexpr int exitGuard = 200;
constexpr int beforeCall = 100;
}  // namespace afterConstructorCall

}  // namespace weft::java
