#include "transform/code/SharedStatics.h"

#include <fmt/core.h>

#include <map>

#include "transform/code/Declarator.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"
#include "transform/code/Replace.h"

namespace weft {
namespace {

bool isLocalStatic(const Node& node) {
  return node.kind == Kind::Variable && node.symbol && node.symbol->isLocal && !node.is(Flag::Extern) &&
         (node.symbol->storage == Symbol::Storage::Static || node.symbol->storage == Symbol::Storage::Thread);
}

/// Whether its value is there before the program starts.
bool isInitializedStatically(const Node& variable) {
  if (variable.tree->universe->language == Language::C || variable.is(Flag::Constexpr)) return true;
  return variable.type->isTrivial && !variable.is(Flag::HiddenEffects) &&
         std::ranges::none_of(variable.descendants(), [](const Node& part) {
           return !part.constant && !part.is(Flag::Unevaluated) &&
                  (part.is(Flag::HiddenEffects) || part.kind == Kind::Call || part.kind == Kind::Construct ||
                   part.kind == Kind::New ||
                   (part.is(Flag::Read) && part.kind != Kind::Literal && part.kind != Kind::Paren));
         });
}

bool isUnchanging(const Node& variable) {
  const Type* type = variable.type;
  while (type->kind == Type::Kind::Array && !type->isConst) type = type->element;
  return type->isConst && !type->isVolatile && isInitializedStatically(variable);
}

/// `<T, N...>` for `template <class T, int... N>`; nothing if a parameter has no name.
std::optional<std::string> templateArgumentsOf(std::string_view header) {
  if (header.empty()) return "";
  std::vector<std::string> names;
  for (const std::string& parameter :
       splitAtCommas(header.substr(header.find('<') + 1, header.rfind('>') - header.find('<') - 1))) {
    const std::vector<CodeToken> tokens =
        tokensOf(std::string_view(parameter).substr(0, parameter.find('=')));
    if (tokens.size() < 2 || !tokens.back().isWord() || isKeyword(tokens.back().text)) return std::nullopt;
    names.push_back(std::string(tokens.back().text) + (tokens[tokens.size() - 2].text == "..." ? "..." : ""));
  }
  return "<" + joinedWith(names, ", ") + ">";
}

class StaticsMover {
public:
  StaticsMover(Program& program, const Node& function)
      : program_(program),
        function_(function),
        tree_(*function.tree),
        header_(program.textOf(tree_, templateHeaderOf(function))) {
    if (splitAtCommas(header_).size() == 1 && tokensOf(header_).size() == 3) header_.clear();
    isInClass_ = function.parent->kind == Kind::Record;
    isRepeated_ = tree_.universe->language == Language::Cpp &&
                  (isInClass_ || function.is(Flag::Templated) || function.is(Flag::Inline));
  }

  SharedStatics run() && {
    for (const Node& statement : function_.descendants())
      if (statement.kind == Kind::DeclarationStatement &&
          std::ranges::any_of(statement.children(), isLocalStatic))
        move(statement);
    for (const Node& use : function_.descendants())
      if (use.kind == Kind::Name &&
          std::ranges::none_of(moved_, [&](const Node* each) { return each->contains(use); }))
        planUse(result_.inside, use);
    return std::move(result_);
  }

private:
  void planUse(EditPlan& plan, const Node& use) const {
    if (const auto found = uses_.find(use.symbol); found != uses_.end()) planRename(plan, use, found->second);
  }

  /// Why the statement can't leave the function, or nothing.
  std::string obstacleTo(const Node& statement, bool needsAccessor) const {
    if (statement.ancestor(Kind::Function) != &function_ ||
        statement.enclosingCallable()->is(Flag::Templated) != function_.is(Flag::Templated))
      return "it belongs to a local class or a generic lambda";
    if (needsAccessor && (!templateArgumentsOf(header_) || nextSiblingOf((&statement)[1]) ||
                          std::ranges::count(tokensOf(header_), "template", &CodeToken::text) > 1))
      return "it shares its declaration with another, or its template's parameters can't be named";
    for (const CodeToken& token : tokensIn(tree_, statement.range))
      for (const Node* other :
           token.isWord() ? nodesNamed(tree_, token.text) : std::span<const Node* const>()) {
        const bool isOwn = other->isDeclaration() && function_.contains(*other) && other < &statement &&
                           other->kind != Kind::Field && scopeOf(*other).contains(statement) &&
                           !uses_.contains(other->symbol);
        const bool isMember = statement.contains(*other) && other->symbol && other->symbol->isMember &&
                              !other->symbol->isLocal && isMethod(function_) &&
                              isSameSymbol(other->symbol->owner, function_.symbol->owner);
        const bool isItself = other == &function_ && !isInClass_;
        if (isOwn || isItself || (isMember && (!isInClass_ || other->kind == Kind::Member)))
          return fmt::format("it needs '{}'", token.text);
      }
    for (const Node& part : statement.descendants())
      if (part.kind == Kind::This || (part.symbol && part.symbol->kind == Symbol::Kind::Label))
        return "it needs the function's labels or object";
    for (const Trivia& line : triviaIn(tree_, function_.range)) {
      if (line.kind != Trivia::Kind::Pragma &&
          (line.kind != Trivia::Kind::OtherDirective || line.range.begin > statement.range.end))
        continue;
      const Code words(tree_.textOf(line.range).substr(1));
      const Code written(program_.textOf(statement));
      if (line.kind == Trivia::Kind::Pragma
              ? words.mentions({(&statement)[1].text})
              : words.tokens().size() > 1 && written.mentions({words.tokens()[1].text}))
        return "a directive in the function concerns it";
    }
    return {};
  }

  void move(const Node& statement) {
    const Node& first = *std::ranges::find_if(statement.subtree(), isLocalStatic);
    const bool needsAccessor =
        isRepeated_ || !std::ranges::all_of(statement.children(), [](const Node& each) {
          return !isLocalStatic(each) || isInitializedStatically(each);
        });
    const bool isConstant = std::ranges::all_of(
        statement.children(), [](const Node& each) { return !isLocalStatic(each) || isUnchanging(each); });
    const std::string obstacle = obstacleTo(statement, needsAccessor);
    if (isConstant && (needsAccessor || !obstacle.empty())) return;
    if (!obstacle.empty())
      refuseAt(program_, first,
               fmt::format("can't copy '{}': the copy must share its static variable '{}'", function_.text,
                           first.text),
               "this can't move out of the function, since " + obstacle, "declare it outside the function");
    EditPlan changes;
    planKeptName(program_, changes, function_, statement);
    std::string name;
    for (const Node& variable : statement.children()) {
      if (!isLocalStatic(variable)) continue;
      name = program_.freshName(
          fmt::format("{}_{}", isIdentifier(function_.text) ? function_.text : "operator", variable.text));
      if (!needsAccessor) uses_[variable.symbol] = name, planRename(changes, variable, name);
    }
    for (const Node& use : statement.descendants())
      if (use.kind == Kind::Name) planUse(changes, use);
    Snippet text = program_.copyOf(tree_, statement.range, changes);
    if (needsAccessor) {
      const std::string call = name + *templateArgumentsOf(header_) + "()";
      uses_[first.symbol] = call;
      const std::string signature =
          tree_.universe->standard >= 2014 || first.type->kind == Type::Kind::Reference
              ? fmt::format("auto& {}()", name)
              : first.type->declare(first.type->afterName.empty() ? "&" + name + "()" : "(&" + name + "())");
      const bool isPrivate = isInClass_ || !isRepeated_ || function_.is(Flag::Static);
      text = Snippet::hidden(header_ + (header_.empty() ? "" : " ") + (isPrivate ? "static " : "inline ") +
                             signature + " { ") +
             text + Snippet::hidden(fmt::format(" return {}; }}", first.text));
      result_.inside.replace(statement.range, Snippet::hidden(call + ";"));
    } else {
      planRemoval(result_.inside, statement);
    }
    moved_.push_back(&statement);
    addEdit(result_.outside, wholeExtentOf(function_), Side::Before,
            text + "\n" + program_.indentationAt(tree_, function_.range.begin), layer::braces);
  }

  Program& program_;
  const Node& function_;
  const Tree& tree_;
  std::string header_;
  bool isInClass_ = false;
  /// Several translation units or instantiations have the function.
  bool isRepeated_ = false;
  /// What now stands for each variable.
  std::map<const Symbol*, std::string> uses_;
  std::vector<const Node*> moved_;
  SharedStatics result_;
};

}  // namespace

SharedStatics planSharedStatics(Program& program, const Node& function) {
  return StaticsMover(program, function).run();
}

void planKeptName(Program& program, EditPlan& changes, const Node& function, const Node& part) {
  for (const Node& node : part.subtree()) {
    if (node.kind != Kind::Literal || node.enclosingCallable() != &function) continue;
    if (node.text.ends_with("__func__") || node.text.ends_with("__FUNCTION__"))
      changes.replace(node.range, fmt::format("\"{}\"", function.text));
    if (node.is(Flag::InMacro) && node.constant && Code(program.textOf(node)).text() == "__COUNTER__")
      refuseAt(program, node,
               fmt::format("can't copy '{}': __COUNTER__ would count on in the copy", function.text),
               "it is used here");
    const Node* call = node.text.ends_with("__PRETTY_FUNCTION__") ? node.ancestor(Kind::Call) : nullptr;
    if (node.text.ends_with("__PRETTY_FUNCTION__") && !(call && call->symbol && call->symbol->neverReturns))
      refuseAt(program, node,
               fmt::format("can't copy '{}': __PRETTY_FUNCTION__ would name the copy", function.text),
               "it is used here", "use __func__, which a copy keeps");
  }
}

}  // namespace weft
