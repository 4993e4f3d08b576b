#pragma once

#include <optional>

#include "transform/code/Layout.h"

/// The parts of a C or C++ declaration that the tree has no node for, found among its tokens.
namespace weft {

/// Up to a function's body or a variable's initializer.
std::vector<CodeToken> headerTokensOf(const Node& declaration);
/// Past the template headers, attributes and words such as `static` that open a declaration.
std::size_t skipSpecifiers(const std::vector<CodeToken>& tokens, std::size_t at = 0);
/// `template <...>`, as many as there are; empty, at the declaration's start, if none.
Range templateHeaderOf(const Node& declaration);
/// The `a::b::` before the name; empty, at the name, if none.
Range qualifierOf(const Node& declaration);
/// A function's parameters or a call's arguments, with their parentheses. Nothing if a function is declared
/// through an alias of its type, or the call is an operator.
std::optional<Range> parenthesesOf(const Node& functionOrCall);
/// Whether the parameters' types are declared between the parentheses and the body.
bool isOldStyle(const Node& function);
bool isMethod(const Node& node);
/// Whether `word` stands in the declaration's header, outside any brackets.
bool hasSpecifier(const Node& declaration, std::string_view word);
/// Whether it ends in `= 0;`, `= delete;` or the like.
bool endsWithValue(const Node& function, std::string_view value);
/// A declaration of `function`, with its semicolon and without default arguments.
std::string prototypeOf(Program& program, const Node& function);
/// The declaration around `node` that stands in a file or namespace.
const Node& topLevelDeclarationOf(const Node& node);

/// Removes a token of `tree` and the spaces after it.
void planTokenRemoval(EditPlan& plan, const Tree& tree, Range token);

}  // namespace weft
