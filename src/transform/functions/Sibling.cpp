#include "transform/functions/Sibling.h"

#include <fmt/core.h>

#include "analysis/Obstacle.h"
#include "transform/code/Declarator.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"

namespace weft {
namespace {

/// Each `template <...>` that the declaration starts with, as what stands between the brackets.
std::vector<std::string> templateHeadersOf(const Node& function) {
  const std::vector<CodeToken> tokens = tokensIn(*function.tree, templateHeaderOf(function));
  std::vector<std::string> headers;
  for (size_t at = 0; at + 1 < tokens.size() && tokens[at].text == "template";) {
    const size_t close = std::min(closingBracket(tokens, at + 1), tokens.size() - 1);
    const Range inside{tokens[at + 1].range.end, tokens[close].range.end - 1};
    headers.emplace_back(function.tree->textOf(inside));
    at = close + 1;
  }
  return headers;
}

/// The template parameters of a header, without their defaults.
std::vector<std::string> templateParametersIn(const std::string& header) {
  std::vector<std::string> parameters(1);
  int depth = 0;
  bool inDefault = false;
  for (const CodeToken& token : tokensOf(header)) {
    depth += token.is({"<"}) - token.is({">"}) - 2 * token.is({">>"});
    const bool isOutermost = depth == 0 && token.depth == 0;
    inDefault = (inDefault || (isOutermost && token.text == "=")) && !(isOutermost && token.text == ",");
    if (isOutermost && token.text == ",")
      parameters.emplace_back();
    else if (!inDefault)
      parameters.back() += (parameters.back().empty() ? "" : " ") + std::string(token.text);
  }
  return parameters;
}

std::string headerText(const std::string& header) {
  return header.empty() ? "" : fmt::format("template <{}> ", joinedWith(templateParametersIn(header), ", "));
}

}  // namespace

std::string qualifiersOfThis(const Node& function) {
  std::string found;
  const Node* body = function.child(Role::Body);
  for (const CodeToken& token : tokensIn(*function.tree, {function.name.end, body->range.begin})) {
    if (token.depth == 0 && token.is({"->", ":", "requires"})) break;
    if (token.depth == 0 && token.is({"const", "volatile"})) found += " " + std::string(token.text);
  }
  return found;
}

Sibling::Sibling(Program& program, const Node& function, std::string name, bool hasThis)
    : program_(program), function_(function), name_(std::move(name)), hasThis_(hasThis), home_(&function) {
  if (function.kind == Kind::Lambda)
    throw Obstacle("they are in a lambda that is in no function", {{&function, "this one"}});
  if (function.parent->kind == Kind::Record && !function.symbol->isMember)
    throw Obstacle("they are in a friend that is defined in its class", {{&function, "this one"}});
  qualifier_ = function.tree->textOf(qualifierOf(function));
  if (qualifier_.empty()) return;
  for (const Node* declaration : declarationsOf(program, function))
    if (qualifierOf(*declaration).empty()) home_ = declaration;
  if (home_ == &function)
    throw Obstacle("the function's class or namespace is not in the project's own files",
                   {{&function, "this function"}});
}

std::string Sibling::callee() const {
  const std::vector<std::string> headers = templateHeadersOf(function_);
  if (templateHeadersOf(*home_).empty() || headers.empty() || headers.back().empty()) return name_;
  std::vector<std::string> arguments;
  for (const std::string& parameter : templateParametersIn(headers.back())) {
    const CodeToken name = tokensOf(parameter).back();
    if (!name.isWord() || isKeyword(name.text) || tokensOf(parameter).size() == 1)
      throw Obstacle("a template parameter of the function has no name", {{&function_, "this function"}});
    arguments.push_back(std::string(name.text) + (parameter.find("...") == std::string::npos ? "" : "..."));
  }
  return fmt::format("{}<{}>", name_, joinedWith(arguments, ", "));
}

std::string Sibling::specifiers(bool isOutOfLine) const {
  const bool isMember = function_.symbol->isMember,
             isCpp = function_.tree->universe->language == Language::Cpp;
  const bool isInline =
      function_.is(Flag::Inline) || function_.is(Flag::Templated) || program_.fileOf(function_).isHeader();
  const bool isStatic = isMember ? (home_->is(Flag::Static) || !hasThis_) && !isOutOfLine
                                 : qualifier_.empty() && !(isCpp && isInline && function_.symbol->isExternal);
  const bool saysInline = isInline && !function_.is(Flag::Templated) &&
                          function_.parent->kind != Kind::Record && (isOutOfLine || !isMember);
  return fmt::format("{}{}", isStatic ? "static " : "",
                     function_.is(Flag::Constexpr) ? "constexpr "
                     : !saysInline                 ? ""
                     : isCpp                       ? "inline "
                                                   : "__inline__ ");
}

Handle Sibling::plan(EditPlan& plan, const std::string& resultType, const std::string& parameters,
                     const Snippet& body) {
  const std::string signature =
      fmt::format("{}({}){}", name_, parameters, hasThis_ ? qualifiersOfThis(function_) : "");
  if (function_.parent->kind != Kind::Record) {
    const std::vector<std::string> headers = templateHeadersOf(home_ == &function_ ? *home_ : function_);
    const bool isTemplate = !templateHeadersOf(*home_).empty() && !headers.empty();
    const std::string indentation = program_.indentationAt(*home_->tree, home_->range.begin);
    (home_->tree == function_.tree ? plan : elsewhere_)
        .insert(
            extentOf(*home_).range, Side::Before,
            fmt::format("{}{}{} {};\n{}{}", isTemplate ? headerText(headers.back()) : "", specifiers(false),
                        resultType, signature, home_ == &function_ ? "\n" : "", indentation));
  }
  std::string head;
  for (const std::string& header : templateHeadersOf(function_)) head += headerText(header);
  head += fmt::format("{}{} {}{} ", specifiers(!qualifier_.empty()), resultType, qualifier_, signature);
  const Handle definition = program_.reserveHandle(program_.fileOf(function_));
  plan.insert(function_.range, Side::After,
              "\n\n" + program_.indentationAt(*function_.tree, function_.range.begin) +
                  Snippet::marked(definition.state().mark, head + body));
  return definition;
}

void Sibling::commit(const EditPlan& plan) {
  program_.applyAll({{function_.tree, plan}, {home_->tree, elsewhere_}});
}

}  // namespace weft
