#pragma once

#include "program/Program.h"
#include "transform/code/Code.h"

/// When and how an expression is evaluated, as far as inserted code cares.
namespace weft {

/// The outermost of the parentheses around `node`, or itself.
const Node& withParens(const Node& node);
bool isAssignment(const Node& node);
/// Whether its parent may be evaluated without it.
bool isConditionalOperand(const Node& node);
/// Whether evaluating it may do more than give a value.
bool mayHaveEffects(const Node& node);
/// Whether the running program never evaluates it: it is unevaluated, or the compiler does.
bool neverRuns(const Node& expression);
/// Whether the compiler may run it too, to compute a constant.
bool mayRunInCompiler(const Node& node);
/// Whether evaluating `expression` may make temporaries other than its own value.
bool mayMakeTemporaries(const Node& expression);
/// A number, pointer or enumerator: copying it is free and can't be seen.
bool isScalar(const Type* type);
bool isVoid(const Type* type);

/// The statement that always evaluates `expression` once, with nothing else that has effects before it.
const Node* statementStartedBy(const Node& expression);
/// The statement `E;`, `x = E;` or `T x = E;`, if `expression` is its E.
const Node* statementMadeOf(const Node& expression);

/// `code`, made to stay out of constant evaluation if `node` may be part of one and the code can't be.
Code fitForConstants(const Node& node, const Code& code);
/// `code` for the body of a lambda at `node`: `__func__` still names the function. Refuses code that jumps.
Code fitForLambda(const Program& program, const Node& node, const Code& code);

}  // namespace weft
