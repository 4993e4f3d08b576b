#include "transform/functions/Inline.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "analysis/Obstacle.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Literals.h"
#include "transform/code/PlanStatement.h"
#include "transform/code/Reindent.h"
#include "transform/code/Repeat.h"
#include "transform/code/SharedStatics.h"
#include "transform/functions/InlineChecks.h"
#include "transform/loops/NestText.h"

namespace weft {
namespace {

/// Writes one call's replacement.
class Inliner {
public:
  Inliner(Program& program, const Node& call)
      : program_(program),
        call_(call),
        callee_(inlinableCalleeOf(program, call)),
        body_(*callee_.child(Role::Body)),
        resultType_(*callee_.symbol->type->element),
        parameters_(callee_.children(Role::Parameter)),
        arguments_(call.children(Role::Argument)),
        outer_("\n" + program.indentationAt(*call.tree, call.range.begin)),
        inner_(outer_ + indentationStep(program, call)) {
    planKeptName(program, changes_, callee_, body_);
  }

  EditPlan plan() {
    const Node* statement = withParens(call_).parent;
    if (const Node* value = substitutableValue(); value && statement->kind != Kind::ExpressionStatement)
      return EditPlan().replace(call_.range, asExpression(*value));
    if (statement->kind == Kind::ExpressionStatement && isFreeStatement(*statement) &&
        !isValueOfBlock(*statement))
      return EditPlan().replace(
          statement->range,
          "{" + asStatements() + (result_.empty() ? "" : inner_ + "(void)" + result_ + ";") + outer_ + "}");
    const Snippet statements = asStatements();
    if (const Node* user = statementUsingOnlyTheCall()) {
      const Snippet rest =
          program_.copyOf(*call_.tree, user->range, EditPlan().replace(call_.range, result_));
      return EditPlan().replace(user->range, "{" + statements + inner_ + rest + outer_ + "}");
    }
    if (const Node* user = statementThatMayFollow()) {
      const bool needsBraces = user->parent->kind != Kind::Block;
      const Snippet declaration = resultType_.unqualified->declare(result_) + ";";
      const Snippet block = declaration + outer_ + "{" + statements + outer_ + "}" + outer_;
      return EditPlan()
          .wrap(user->range, (needsBraces ? "{" + outer_ : "") + block, needsBraces ? outer_ + "}" : "")
          .replace(call_.range, result_);
    }
    if (mayRunInCompiler(call_))
      throw Obstacle("it would need a statement expression in a constexpr function",
                     {{&call_, "this is the call"}});
    return EditPlan().replace(call_.range, "__extension__({" + statements + inner_ +
                                               (result_.empty() ? "(void)0" : result_) + ";" + outer_ + "})");
  }

private:
  /// `x = call;` for a plain variable, or `return call;`.
  const Node* statementUsingOnlyTheCall() const {
    const Node& user = *withParens(call_).parent;
    const bool assigns = user.kind == Kind::Binary && user.text == "=" && variableOf(*user.child(Role::Left));
    const Node* statement = assigns && user.parent->kind == Kind::ExpressionStatement ? user.parent
                            : user.kind == Kind::Return                               ? &user
                                                                                      : nullptr;
    return statement && !result_.empty() && isFreeStatement(*statement) && !isValueOfBlock(*statement)
               ? statement
               : nullptr;
  }

  /// The statement that holds the call, if the callee has loops and can as well run ahead of it. The analysis
  /// sees loops that stand there, and none inside an expression.
  const Node* statementThatMayFollow() const {
    const Universe& universe = *call_.tree->universe;
    if (!isScalar(&resultType_) || std::ranges::none_of(body_.descendants(), &Node::isLoop) ||
        mayRunInCompiler(call_) || (universe.language == Language::C && universe.standard < 1999) ||
        statementUsingOnlyTheCall())
      return nullptr;
    const auto alwaysEvaluates = [](const Node& node) {
      if (node.kind == Kind::Binary) return node.text != "&&" && node.text != "||" && !isAssignment(node);
      return node.kind == Kind::Paren || node.kind == Kind::Cast || node.kind == Kind::Unary ||
             node.kind == Kind::Call || node.kind == Kind::ArrayAccess;
    };
    const auto isPure = [&](const Node& code) { return effectsOf(program_, code).changesNothing(); };
    const auto acts = [&](const Node& part) {
      return (part.kind == Kind::Unary || part.kind == Kind::Binary || part.kind == Kind::Call) &&
             !isPure(part);
    };
    const Node* value = &call_;
    while (alwaysEvaluates(*value->parent)) value = value->parent;
    const Node& user = *value->parent;
    const Node* statement = nullptr;
    if (user.kind == Kind::Binary && isAssignment(user) && value->role == Role::Right &&
        user.parent->kind == Kind::ExpressionStatement &&
        std::ranges::none_of(user.child(Role::Left)->descendants(), acts))
      statement = user.parent;
    if (user.kind == Kind::Variable && value->role == Role::Init &&
        user.parent->parent->kind == Kind::Block && &user == user.parent + 1 &&
        user.symbol->storage == Symbol::Storage::Automatic && !mentions(*value, *user.symbol))
      statement = user.parent;
    if (user.kind == Kind::If && value->role == Role::Condition && !user.child(Role::Init)) statement = &user;
    return statement && isPure(*value) && isFreeStatement(*statement) && !isValueOfBlock(*statement) &&
                   pragmasAbove(*statement).empty()
               ? statement
               : nullptr;
  }

  static bool isAssignment(const Node& binary) {
    return binary.child(Role::Left)->withoutParens().is(Flag::Written);
  }

  /// The returned expression, if it is all of the body and each argument can stand wherever its parameter
  /// does.
  const Node* substitutableValue() const {
    const Node* only = body_.descendantCount > 0 ? &body_ + 1 : nullptr;
    const Node* value =
        only && only->kind == Kind::Return && !nextSiblingOf(*only) ? only->child(Role::Operand) : nullptr;
    if (!value || !isScalar(&resultType_) || !effectsOf(program_, *value).changesNothing()) return nullptr;
    for (size_t index = 0; index < parameters_.size(); ++index)
      if (!isScalar(parameters_[index]->symbol->type) || arguments_[index]->kind == Kind::InitList ||
          std::ranges::count(arguments_[index]->subtree(), Kind::Call, &Node::kind) > 0 ||
          !effectsOf(program_, *arguments_[index]).changesNothing())
        return nullptr;
    const bool onlyReads = std::ranges::all_of(value->subtree(), [&](const Node& node) {
      const bool isParameter =
          node.kind == Kind::Name && node.symbol && node.symbol->kind == Symbol::Kind::Parameter;
      return !node.isDeclaration() && node.kind != Kind::Lambda &&
             (!isParameter || (withParens(node).is(Flag::Read) && !withParens(node).is(Flag::AddressTaken)));
    });
    return onlyReads ? value : nullptr;
  }

  static Snippet converted(const Snippet& operand, const Node& expression, const Type& type) {
    const bool mayBeNarrower =
        expression.withoutParens().symbol && expression.withoutParens().symbol->isBitField;
    return isSameType(expression.type, &type) && !mayBeNarrower
               ? operand
               : "((" + type.unqualified->spelling + ")" + operand + ")";
  }

  Snippet asExpression(const Node& value) {
    for (const Node& use : value.subtree()) {
      const auto parameter = std::ranges::find(parameters_, use.symbol, &Node::symbol);
      if (parameter == parameters_.end()) continue;
      const Node& argument = *arguments_[parameter - parameters_.begin()];
      const Snippet text = converted(operandCopy(program_, argument), argument, *use.symbol->type);
      changes_.replace(use.range, callee_.tree == call_.tree ? text : Snippet(text.flatText()));
    }
    const Snippet text = converted(forCaller(operandCopy(program_, value, changes_)), value, resultType_);
    // A call is no lvalue, which matters where C++ binds a reference to it.
    const bool staysLValue = value.is(Flag::LValue) && call_.tree->universe->language == Language::Cpp;
    return staysLValue ? "((" + resultType_.unqualified->spelling + ")" + text + ")" : text;
  }

  Snippet asStatements() {
    Snippet text;
    if (!isVoid(&resultType_)) {
      result_ = program_.freshName(callee_.symbol->name + "_result");
      if (!statementThatMayFollow())
        text += inner_ + resultType_.unqualified->declare(result_) + (mayRunInCompiler(call_) ? "{};" : ";");
    }
    text += parameterDeclarations();
    planNewLabels(program_, changes_, body_);
    const std::string end = planReturns();
    const std::string indentation = inner_.substr(1);
    planReindent(changes_, *callee_.tree, body_.range,
                 program_.indentationAt(*callee_.tree, callee_.range.begin), indentation);
    if (!end.empty()) checkMayUseGoto(call_);
    const Snippet body = forCaller(program_.copyOf(*callee_.tree, body_.range, changes_));
    return text + inner_ + (ownNames_.empty() ? body : "{ " + ownNames_ + body + " }") +
           (end.empty() ? "" : " " + end + ":;");
  }

  Snippet parameterDeclarations() {
    // A parameter gets another name if its own would hide one that the rest of the statement uses.
    std::set<std::string_view> taken;
    const Node* statement = statementUsingOnlyTheCall();
    for (const CodeToken& token : tokensIn(*call_.tree, statement ? statement->range : call_.range))
      taken.insert(token.text);
    std::map<std::string, std::string, std::less<>> renamed;
    Snippet text;
    for (size_t index = 0; index < parameters_.size(); ++index) {
      const Symbol& parameter = *parameters_[index]->symbol;
      const Node& argument = *arguments_[index];
      std::string name = parameter.name;
      if (name.empty() || taken.contains(name))
        name = renamed[parameter.name] = program_.freshName(name.empty() ? "unused" : name);
      const bool needsOwnName = name != parameter.name && hasPragmaNaming(body_, parameter);
      for (const Node& use : body_.subtree())
        if (use.symbol == &parameter && name != parameter.name && !needsOwnName)
          changes_.replace(use.range, name);
      // The type of a variable-length array names earlier parameters.
      std::string afterName;
      size_t copied = 0;
      const std::string& after = parameter.type->afterName;
      for (const CodeToken& token : tokensOf(after))
        if (const auto found = renamed.find(token.text); found != renamed.end()) {
          afterName += after.substr(copied, token.range.begin - copied) + found->second;
          copied = token.range.end;
        }
      afterName += after.substr(copied) + " = ";
      text += fmt::format("{}{}{}{}", inner_, parameter.type->beforeName, name, afterName) +
              Snippet::moved(argument.range) + ";";
      if (needsOwnName)
        ownNames_ += fmt::format("{}{}{}{}; ", parameter.type->beforeName, parameter.name, afterName, name);
      if (!mentions(body_, parameter)) unused_ += " (void)" + name + ";";
    }
    return text + unused_;
  }

  /// Returns the label that they jump to, if any does.
  std::string planReturns() {
    std::string end;
    for (const Node* exit : jumpsOutOf(body_)) {
      if (exit->kind != Kind::Return) continue;
      const bool isLast = exit == lastChildOf(body_);
      if (!isLast && end.empty()) end = program_.freshName(callee_.symbol->name + "_end");
      const std::string open = isLast ? "" : "{ ", close = isLast ? "" : " goto " + end + "; }";
      const Node* value = exit->child(Role::Operand);
      if (!value) {
        changes_.replace(exit->range, isLast ? "" : "goto " + end + ";");
        continue;
      }
      const bool isComma = value->kind == Kind::Binary && value->text == ",";
      changes_.replace({exit->range.begin, value->range.begin},
                       open + (result_.empty() ? "" : result_ + " = ") + (isComma ? "(" : ""));
      changes_.replace({value->range.end, exit->range.end}, (isComma ? ");" : ";") + close);
    }
    return end;
  }

  /// Text of another file can't keep its line numbers in this one.
  Snippet forCaller(const Snippet& copy) const {
    return callee_.tree == call_.tree ? copy : Snippet(copy.flatText());
  }

  Program& program_;
  const Node &call_, &callee_, &body_;
  const Type& resultType_;
  std::vector<const Node*> parameters_, arguments_;
  /// Line breaks with the indentation of the call, and of what replaces it.
  std::string outer_, inner_;
  EditPlan changes_;
  std::string result_, unused_;
  /// Declares again, around the body, the renamed parameters that its pragmas name.
  std::string ownNames_;
};

}  // namespace

void inlineCall(Program& program, const Node& call) {
  try {
    program.apply(*call.tree, Inliner(program, call).plan());
  } catch (const Obstacle& obstacle) {
    refuse(program, call.symbol ? fmt::format("inline '{}'", call.symbol->name) : "inline this call",
           obstacle);
  }
}

}  // namespace weft
