#include "transform/functions/Outline.h"

#include <fmt/core.h>

#include "analysis/Liveness.h"
#include "analysis/Obstacle.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Literals.h"
#include "transform/code/PlanStatement.h"
#include "transform/code/Rename.h"
#include "transform/code/Repeat.h"
#include "transform/code/SharedStatics.h"
#include "transform/functions/Captures.h"
#include "transform/functions/Sibling.h"

namespace weft {
namespace {

/// Declares `name` as a pointer (`*`) or a reference (`&`) to `type`.
std::string declareIndirect(const Type& type, char how, const std::string& name) {
  const bool bindsTighter = type.afterName.starts_with('[') || type.afterName.starts_with('(');
  return type.declare(bindsTighter ? fmt::format("({}{})", how, name) : how + name);
}

void checkMovable(const Region& region) {
  const Tree& tree = *region.first.tree;
  for (const Node& node : region.nodes()) {
    const bool isEntered =
        node.kind == Kind::Case
            ? !region.contains(*node.ancestor(Kind::Switch))
            : node.kind == Kind::Label &&
                  std::ranges::any_of(region.function.descendants(), [&](const Node& jump) {
                    return !region.contains(jump) && jump.symbol == node.symbol;
                  });
    if (isEntered) throw Obstacle("control can enter them from outside", {{&node, "here"}});
    if (node.kind == Kind::Goto && !node.symbol)
      throw Obstacle("they hold a computed goto", {{&node, "here"}});
  }
  checkOwnsNoFrame(region.nodes());
  for (const Node* statement : region.statements)
    if (const Node* literal = addressedLiteralIn(statement->subtree());
        literal && !statement->isLoop() && statement->kind != Kind::Block && statement->kind != Kind::If &&
        nextSiblingOf(region.last))
      throw Obstacle("they point to a compound literal, which must live on after them", {{literal, "here"}});
  if (!hasWholeConditionals(tree, region.range))
    throw Obstacle("an #if group holds only a part of them", {{&region.first, "they start here"}});
  for (const Trivia& trivia : triviaIn(tree, region.host.range))
    if (trivia.kind == Trivia::Kind::OtherDirective ||
        (trivia.kind == Trivia::Kind::Include && trivia.range.begin < region.range.end))
      throw Obstacle("their function defines macros or includes a file",
                     {{&region.function, "this function"}});
  if (isValueOfBlock(region.last))
    throw Obstacle("the last one gives a statement expression its value", {{&region.last, "this one"}});
}

bool usesThis(const Region& region) {
  return std::ranges::any_of(region.nodes(), [](const Node& node) {
    return node.kind == Kind::This || (node.kind == Kind::Member && !node.child(Role::Base));
  });
}

/// Writes the new function, and what its caller needs.
class Outliner {
public:
  Outliner(Program& program, const Region& region, const std::string& name)
      : program_(program),
        region_(region),
        tree_(*region.first.tree),
        sibling_(program, region.host, name, &region.host == &region.function || usesThis(region)),
        outer_("\n" + program.indentationAt(tree_, region.host.range.begin)),
        inner_(outer_ + indentationStep(program, region.first)),
        callerLine_("\n" + program.indentationAt(tree_, region.first.range.begin)) {
    checkMovable(region);
    addUsings();
    for (const Capture& capture : capturesOf(region)) add(capture);
    for (const Node* statement : region.statements)
      planKeptName(program, changes_, region.function, *statement);
    addExits();
  }

  bool needsMoreThanACall() const { return !jumps_.empty() || !callerDeclarations_.empty(); }
  const std::vector<std::string>& arguments() const { return arguments_; }
  Sibling& sibling() { return sibling_; }

  Handle planFunction(EditPlan& plan, const std::string& leadingParameters) {
    for (const Range keyword : registerKeywords_) plan.remove(keyword);
    std::vector<std::string> parameters = parameters_;
    if (!leadingParameters.empty()) parameters.insert(parameters.begin(), leadingParameters);
    if (parameters.empty() && tree_.universe->language == Language::C) parameters.emplace_back("void");
    const Snippet body =
        "{" + prologue_ + inner_ + indentedCopy(program_, tree_, region_.range, inner_.substr(1), changes_) +
        copiesBack(inner_, true) + (jumps_.empty() ? "" : inner_ + "return 0;") + outer_ + "}";
    return sibling_.plan(plan, jumps_.empty() ? "void" : "int", joinedWith(parameters, ", "), body);
  }

  std::string call() const {
    const std::string call = fmt::format("{}({})", sibling_.callee(), joinedWith(arguments_, ", "));
    std::string text;
    for (const std::string& declaration : callerDeclarations_) text += declaration + callerLine_;
    if (jumps_.empty()) return text + call + ";" + afterCall_ + constants_;
    const std::string line = callerLine_ + indentationStep(program_, region_.first);
    const std::string way = program_.freshName("way_out");
    text += "{" + (result_.empty() ? "" : line + resultType().unqualified->declare(result_) + ";");
    text += fmt::format("{}const int {} = {};{}", line, way, call, afterCall_);
    for (size_t index = 0; index < jumps_.size(); ++index)
      text += fmt::format("{}if ({} == {}) {}", line, way, index + 1, jumps_[index]);
    return text + callerLine_ + "}" + constants_;
  }

private:
  const Type& resultType() const { return *region_.function.symbol->type->element; }

  void addUsings() {
    for (const Node& node : region_.host.descendants())
      if (&node < &region_.first && node.kind == Kind::DeclarationStatement &&
          node.parent->contains(region_.first) && node.descendantCount <= 1 &&
          tree_.textOf(node.range).starts_with("using ") &&
          std::ranges::count(node.descendants(), Kind::Alias, &Node::kind) == 0)
        prologue_ += inner_ + program_.textOf(node);
  }

  void pass(std::string parameter, std::string argument) {
    parameters_.push_back(std::move(parameter));
    arguments_.push_back(std::move(argument));
  }

  /// C gives no address of a `register` variable, so it loses that keyword.
  std::string addressOf(const Capture& capture) {
    const Node& declaration = *capture.declaration;
    if (!region_.contains(declaration))
      for (const CodeToken& token :
           tokensIn(tree_, {declarationGroupOf(declaration).begin, declaration.name.begin}))
        if (token.text == "register" && std::ranges::count(registerKeywords_, token.range) == 0)
          registerKeywords_.push_back(token.range);
    return "&" + capture.variable().name;
  }

  void add(const Capture& capture) {
    const std::string& name = capture.variable().name;
    const Type& type = *capture.variable().type;
    switch (capture.mode) {
      case Capture::Mode::Value:
        // Without restrict: a pointer made from this one may be passed beside it.
        return pass(type.isRestrict ? type.unqualified->declare(name) : type.declare(name), name);
      case Capture::Mode::Decayed: return pass(declareIndirect(*type.element, '*', name), name);
      case Capture::Mode::Reference:
        return pass(declareIndirect(type.kind == Type::Kind::Reference ? *type.element : type, '&', name),
                    name);
      case Capture::Mode::ConstReference: {
        const Type& object = type.kind == Type::Kind::Reference ? *type.element : type;
        return pass((object.isConst ? "" : "const ") + declareIndirect(object, '&', name), name);
      }
      case Capture::Mode::Pointer:
        for (const Node& use : region_.nodes())
          if (use.symbol == &capture.variable()) changes_.replace(use.range, "(*" + name + ")");
        return pass(declareIndirect(type, '*', name), addressOf(capture));
      case Capture::Mode::Constant:
        keepInUse(capture);
        prologue_ += fmt::format(
            "{}{} = {};", inner_, type.declare(name),
            literalOf(tree_, type, convertedTo(type, *capture.declaration->child(Role::Init)->constant)));
        return;
      case Capture::Mode::Copied: return addCopied(capture);
    }
  }

  /// Spares the user a warning about a variable that only the statements read.
  void keepInUse(const Capture& capture) {
    const bool isReadElsewhere = std::ranges::any_of(region_.function.descendants(), [&](const Node& use) {
      return use.symbol == &capture.variable() && use.is(Flag::Read) && !region_.contains(use);
    });
    if (!isReadElsewhere) afterCall_ += " (void)sizeof " + capture.variable().name + ";";
  }

  void addCopied(const Capture& capture) {
    const std::string& name = capture.variable().name;
    const Type& type = *capture.variable().type->unqualified;
    const bool isOwn = region_.contains(*capture.declaration);
    if (!capture.copiesOut && capture.copiesIn) return pass(type.declare(name), name);
    if (!capture.copiesOut) {
      prologue_ += inner_ + type.declare(name) + ";";
      keepInUse(capture);
      return;
    }
    const std::string address = program_.freshName(name + "_at");
    // It must stay const for the later statements, where that picks overloads.
    const bool staysConst =
        isOwn && capture.variable().type->isConst && tree_.universe->language == Language::Cpp;
    const std::string holder = staysConst ? program_.freshName(name + "_value") : name;
    pass(declareIndirect(type, '*', address), staysConst ? "&" + holder : addressOf(capture));
    if (staysConst)
      constants_ += fmt::format("{}{} = {};", callerLine_, capture.variable().type->declare(name), holder);
    if (isOwn)
      callerDeclarations_.push_back(type.declare(holder) + ";");
    else
      prologue_ += fmt::format("{}{} = *{};", inner_, type.declare(name), address);
    (isOwn ? ownCopiesBack_ : copiesBack_).push_back(fmt::format("*{} = {};", address, name));
    if (!isOwn) copiedBack_.push_back(&capture.variable());
  }

  std::string copiesBack(const std::string& separator, bool withOwn) const {
    std::string text;
    for (const std::string& copy : copiesBack_) text += separator + copy;
    if (withOwn)
      for (const std::string& copy : ownCopiesBack_) text += separator + copy;
    return text;
  }

  void addExits() {
    for (const Node* statement : region_.statements)
      for (const Node* jump : jumpsOutOf(*statement)) {
        const bool staysInside =
            jump->kind == Kind::Goto && std::ranges::any_of(region_.nodes(), [&](const Node& label) {
              return label.kind == Kind::Label && label.symbol == jump->symbol;
            });
        if (jump->kind != Kind::Throw && !staysInside) addExit(*jump);
      }
  }

  void addExit(const Node& jump) {
    if (jump.kind == Kind::Goto && !ownCopiesBack_.empty())
      throw Obstacle("a goto leaves them, and they declare a variable for later statements",
                     {{&jump, "here"}});
    for (const Node& node : region_.nodes())
      for (const Symbol* variable : copiedBack_)
        if (node.isDeclaration() && node.text == variable->name && jump.kind != Kind::Return)
          throw Obstacle(fmt::format("a jump leaves them, and they hide the variable '{}'", variable->name),
                         {{&node, "here"}});
    const Node* value = jump.kind == Kind::Return ? jump.child(Role::Operand) : nullptr;
    const bool givesValue = value && !isVoid(&resultType());
    if (givesValue && result_.empty()) addResult(jump);
    const std::string remade = givesValue ? "return " + result_ + ";"
                               : value    ? "return;"
                                          : program_.textOf(jump);
    if (std::ranges::count(jumps_, remade) == 0) jumps_.push_back(remade);
    const std::string leave =
        fmt::format(" return {}; }}", std::ranges::find(jumps_, remade) - jumps_.begin() + 1);
    if (!value)
      changes_.replace(jump.range, "{" + (jump.kind == Kind::Return ? "" : copiesBack(" ", false)) + leave);
    else
      changes_
          .replace({jump.range.begin, value->range.begin},
                   givesValue ? "{ *" + result_ + (value->text == "," ? " = (" : " = ") : "{ ")
          .replace({value->range.end, jump.range.end},
                   (givesValue && value->text == "," ? ");" : ";") + leave);
  }

  void addResult(const Node& jump) {
    const Type& type = resultType();
    if (!isScalar(&type) && (type.kind != Type::Kind::Record || tree_.universe->language == Language::Cpp))
      throw Obstacle(fmt::format("they return a '{}', which can't be handed back as it is", type.spelling),
                     {{&jump, "here"}});
    checkNameable(type, jump);
    result_ = program_.freshName("result");
    pass(declareIndirect(*type.unqualified, '*', result_), "&" + result_);
  }

  Program& program_;
  const Region& region_;
  const Tree& tree_;
  Sibling sibling_;
  /// Line breaks with the indentation of the new function, of its statements, and of the call.
  std::string outer_, inner_, callerLine_;
  std::vector<std::string> parameters_, arguments_, callerDeclarations_, copiesBack_, ownCopiesBack_;
  std::vector<const Symbol*> copiedBack_;
  std::vector<Range> registerKeywords_;
  std::string prologue_, afterCall_, constants_;
  EditPlan changes_;
  /// What the caller does for each number that comes back, from 1.
  std::vector<std::string> jumps_;
  std::string result_;
};

}  // namespace

Handle outline(Program& program, const Node& first, const Node& last, const std::string& name) {
  checkIdentifier(name);
  const Region region(first, last);
  if (program.freshName(name) != name) throw Error(fmt::format("the name '{}' is already in use", name));
  try {
    Outliner outliner(program, region, name);
    EditPlan plan;
    const Handle function = outliner.planFunction(plan, {});
    const bool isBody = first.parent->kind != Kind::Block;
    plan.replace(region.range, isBody ? "{ " + outliner.call() + " }" : outliner.call());
    outliner.sibling().commit(plan);
    return function;
  } catch (const Obstacle& obstacle) {
    refuse(program, "outline these statements", obstacle);
  }
}

OutlinedCopy outlineCopy(Program& program, const Node& first, const Node& last, const std::string& name,
                         const std::string& leadingParameters) {
  const Region region(first, last);
  try {
    for (const Node* statement : region.statements) checkRepeatable(*statement);
    Outliner outliner(program, region, name);
    if (outliner.needsMoreThanACall())
      throw Obstacle("a jump leaves them, or they declare a variable for later statements",
                     {{&first, "they start here"}});
    EditPlan plan;
    OutlinedCopy copy{outliner.planFunction(plan, leadingParameters), outliner.sibling().callee(),
                      outliner.arguments()};
    outliner.sibling().commit(plan);
    return copy;
  } catch (const Obstacle& obstacle) {
    refuse(program, "put these statements in a function", obstacle);
  }
}

}  // namespace weft
