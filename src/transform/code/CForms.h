#pragma once

#include <string>

#include "text/Snippet.h"
#include "tree/Tree.h"

/// How C and C++ spell the scaffolding that runs statements in the middle of an expression, or at an exit.
/// Selects see the `code` in it and nothing else. Below, E is the expression and `name` a fresh variable.
namespace weft::cforms {

/// Text for both sides of E.
struct Around {
  Snippet prefix;
  Snippet suffix;
};

/// How a lambda is written at some place.
struct LambdaStyle {
  /// Outside functions nothing may be captured.
  bool captures = true;
  /// In C++11, which deduces less: E's type, with its value category.
  std::string resultType;
};

/// Runs `code` as a void expression.
Snippet statementExpression(const Snippet& code);
Snippet calledLambda(const Snippet& code, const LambdaStyle& style);

/// `(effect, E)`, which changes nothing about E in C++.
Around commaBefore(const Snippet& effect);
/// Whether `commaBefore` wrote the two sides of `text`.
bool isCommaBefore(std::string_view text);
/// `((void)E, effect)`, for an E whose value isn't needed.
Around commaAfter(const Snippet& effect);
/// `({ code E; })`
Around blockBefore(const Snippet& code);
/// `*(inner(&E))`, for an E that names an object.
Around throughAddress(const Around& inner, Language language);
/// `({ declaration = E; code name; })`
Around blockAfter(const std::string& declaration, const std::string& name, const Snippet& code);
/// The same in two halves, with room for more code between. Without a name, E is void.
Snippet openValueBlock(const std::string& declaration);
Snippet closeValueBlock(const std::string& name);
/// `(name = E, effect, name)`
Around assignedThen(const std::string& name, const Snippet& effect);

/// `[&] { code return E; }()`
Around lambdaBefore(const Snippet& code, const LambdaStyle& style);
/// `[&](auto name) { code return name; }(E)`: E's temporaries live on as they did.
Around passedByValue(const std::string& name, const Snippet& code, const LambdaStyle& style);
Around passedByReference(const std::string& name, const Snippet& code, const LambdaStyle& style);
/// `[&] { guard; return E; }()`: E is neither copied nor moved, and may be void.
Around lambdaAfter(const std::string& name, const Snippet& code, const LambdaStyle& style,
                   bool hasExceptions);
/// A void expression that makes a temporary, so that `code` runs when the full expression ends, unless by an
/// exception. The file must begin with `exceptionCounter`.
Snippet temporaryGuard(const std::string& name, const Snippet& code, const LambdaStyle& style);
Snippet exceptionCounter();
/// Declares an object whose destructor runs `code`. `newLine` goes between its statements.
Snippet exitGuard(const std::string& name, const Snippet& code, const std::string& newLine);

/// `effect`, or E as `inner` wraps it, only when the program runs: for where no `if` can stand.
Snippet atRunTime(const Snippet& effect);
Around unlessConstant(std::string_view expression, const Around& inner);
/// `code`, skipped while the compiler evaluates a constant.
std::string onlyAtRunTime(const std::string& code, bool onOneLine);

}  // namespace weft::cforms
