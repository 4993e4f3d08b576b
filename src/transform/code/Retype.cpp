#include "transform/code/Retype.h"

#include <fmt/core.h>

#include <map>

#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"
#include "transform/java/Members.h"

namespace weft {
namespace {

std::vector<const Node*> declaratorsWith(const Node& node) {
  const Range group = declarationGroupOf(node);
  if (group == node.range) return {&node};
  std::vector<const Node*> all;
  for (const Node& other : node.parent->children())
    if (group.contains(other.range)) all.push_back(&other);
  return all;
}

Offset beginOfType(const Node& declaration, const std::vector<CodeToken>& tokens) {
  return tokens[isJava(declaration) ? java::skipModifiers(tokens) : skipSpecifiers(tokens)].range.begin;
}

/// Where the declarator ends: past the brackets and parentheses after its name.
Offset endOfDeclarator(const Node& node) {
  Offset end = node.name.end;
  const std::vector<CodeToken> tokens = headerTokensOf(node);
  for (const CodeToken& token : tokens) {
    if (token.range.begin < node.name.end) continue;
    if (token.depth == 0 && !token.is({"[", "]", "(", ")"})) break;
    if (token.depth == 0 && token.text == "(" && end == node.name.end) break;
    end = token.range.end;
  }
  return end;
}

/// Writes `type` around the name, from `begin` on.
void planTypeAround(EditPlan& plan, const Node& node, Offset begin, const Type& type) {
  if (node.name.empty()) {
    const std::vector<CodeToken> tokens = headerTokensOf(node);
    plan.replace({begin, tokens[tokens.size() - (tokens.back().text == "=" ? 2 : 1)].range.end},
                 type.spelling);
    return;
  }
  plan.replace({begin, qualifierOf(node).begin}, type.beforeName);
  const Range after{node.name.end, endOfDeclarator(node)};
  if (!after.empty() || !type.afterName.empty()) plan.replace(after, type.afterName);
}

void planResultType(Program& program, EditPlan& plan, const Node& function, const Type& type) {
  const std::vector<CodeToken> tokens = headerTokensOf(function);
  const std::optional<Range> list = parenthesesOf(function);
  if (!list || !type.afterName.empty() || !function.type->element->afterName.empty() ||
      function.is(Flag::Constructor) || function.is(Flag::Destructor) || declaratorsWith(function).size() > 1)
    refuseAt(program, function, fmt::format("can't change what '{}' returns", function.text),
             "its result type is not written by itself before the name", "name the type with a typedef");
  const auto arrow = std::ranges::find_if(tokens, [&](const CodeToken& token) {
    return token.range.begin >= list->end && token.depth == 0 && token.text == "->";
  });
  if (arrow == tokens.end()) {
    plan.replace({beginOfType(function, tokens), qualifierOf(function).begin}, type.beforeName);
    return;
  }
  const auto end = std::find_if(arrow, tokens.end(), [](const CodeToken& token) {
    return token.depth == 0 && token.is({";", "=", "override", "final", "requires"});
  });
  plan.replace({(arrow + 1)->range.begin, (end - 1)->range.end}, type.spelling);
}

void planDeclaredType(Program& program, EditPlan& plan, const Node& node, const Type& type) {
  if (node.kind == Kind::Function) return planResultType(program, plan, node, type);
  const Tree& tree = *node.tree;
  const std::vector<const Node*> declarators = declaratorsWith(node);
  const std::vector<CodeToken> tokens = headerTokensOf(*declarators.front());
  if (node.kind == Kind::Alias && hasSpecifier(node, "using")) {
    plan.replace({(std::ranges::find(tokens, node.name, &CodeToken::range) + 2)->range.begin,
                  tokens.back().range.begin},
                 type.spelling);
    return;
  }
  const Offset typeBegin = beginOfType(node, tokens);
  const bool definesType = std::ranges::any_of(declarators.front()->children(), [](const Node& part) {
    return part.kind == Kind::Record || part.kind == Kind::Enum;
  });
  if (definesType || (declarators.size() > 1 && node.parent->role == Role::Init) ||
      (node.kind == Kind::Parameter && node.parent->kind == Kind::Function && isOldStyle(*node.parent)))
    refuseAt(program, node, fmt::format("can't change the type of '{}' alone", node.text),
             "its declaration also defines a type, or can't be split here", "replace the declaration");
  // `const static int` has one of the words that stay in the midst of its type.
  std::string kept;
  for (const CodeToken& token : tokens)
    if (token.range.begin > typeBegin && token.range.end <= declarators.front()->name.begin &&
        token.is({"static", "extern", "register", "typedef", "constexpr", "thread_local", "_Thread_local",
                  "__thread", "mutable"}))
      kept.append(token.text).append(" ");
  if (!kept.empty()) plan.insert({typeBegin, typeBegin}, Side::Before, kept);
  const std::string specifiers =
      std::string(tree.textOf({declarators.front()->range.begin, typeBegin})) + kept;
  for (std::size_t i = 0; i < declarators.size(); ++i) {
    const Node& each = *declarators[i];
    if (i > 0)
      plan.replace({declarators[i - 1]->range.end, each.range.begin},
                   ";\n" + program.indentationAt(tree, declarators[0]->range.begin) + specifiers);
    if (i > 0 || &each == &node)
      planTypeAround(plan, each, i == 0 ? typeBegin : each.range.begin, &each == &node ? type : *each.type);
  }
}

void planCastType(const Program& program, EditPlan& plan, const Node& cast, const Type& type) {
  const std::vector<CodeToken> tokens = tokensIn(*cast.tree, cast.range);
  const std::size_t open = tokens[0].text == "(" ? 0 : 1;
  if (cast.kind != Kind::Cast || !tokens[open].is({"(", "<"}) ||
      (open == 1 && !tokens[0].text.ends_with("_cast")))
    refuseAt(program, cast, "can't set the type of this, which follows from its parts", "this is the code",
             "replace it with a cast");
  plan.replace({tokens[open].range.end, tokens[closingBracket(tokens, open)].range.begin}, type.spelling);
}

}  // namespace

void setDeclaredType(Program& program, const Handle& handle, const Type& given) {
  Type type = given;
  // Java writes an array's brackets before the name.
  if (handle.file().command().language == Language::Java)
    type.beforeName = type.spelling + ' ', type.afterName = "";
  // Splitting `int a, b;` rewrites b's part too.
  const Node& known = program.node(handle);
  const Node* rest = known.child(known.kind == Kind::Function ? Role::Body : Role::Init);
  if (known.isDeclaration() && program.isEdited(*known.tree, {declarationGroupOf(known).begin,
                                                              rest ? rest->range.begin : known.range.end}))
    program.freshTree(handle.file());
  const Node& node = program.node(handle);
  std::map<const Tree*, EditPlan> plans;
  const bool isTyped = node.kind == Kind::Function || node.kind == Kind::Variable ||
                       node.kind == Kind::Field || node.kind == Kind::Alias;
  if (node.kind == Kind::Parameter && node.parent->kind == Kind::Function) {
    const std::vector<const Node*> own = node.parent->children(Role::Parameter);
    const std::size_t index = std::ranges::find(own, &node) - own.begin();
    for (const Node* function : declarationsOf(program, *node.parent))
      if (const auto theirs = function->children(Role::Parameter); index < theirs.size())
        planDeclaredType(program, plans[function->tree], *theirs[index], type);
  } else if (isTyped || node.kind == Kind::Parameter) {
    for (const Node* each : declarationsOf(program, node))
      planDeclaredType(program, plans[each->tree], *each, type);
  } else {
    planCastType(program, plans[node.tree], node, type);
  }
  program.applyAll({plans.begin(), plans.end()});
}

void setInitializer(Program& program, const Node& variable, const std::string& value, bool dropsConst) {
  const Tree& tree = *variable.tree;
  const std::vector<CodeToken> tokens = headerTokensOf(variable);
  const Node* old = variable.child(Role::Init);
  const Offset end = tree.textOf(variable.range).ends_with(';') ? variable.range.end - 1 : variable.range.end;
  const bool hasSign = old && tokens.back().is({"=", "("});
  const Offset begin = old ? tokens[tokens.size() - 1 - hasSign].range.end : end;
  EditPlan plan;
  if (old && tokens.back().text == "=" && !value.empty())
    plan.replace(old->range, value);
  else if (old)
    plan.replace({begin, end}, value.empty() ? "" : " = " + value);
  else if (!value.empty())
    plan.insert({end - 1, end}, Side::After, " = " + value);
  if (value.empty() && dropsConst && variable.type->isConst && declaratorsWith(variable).size() == 1) {
    const auto last = std::find_if(tokens.rbegin(), tokens.rend(), [](const CodeToken& token) {
      return token.depth == 0 && token.is({"const", "constexpr"});
    });
    if (last != tokens.rend()) planTokenRemoval(plan, tree, last->range);
  }
  program.apply(tree, plan);
}

void setStorageClass(Program& program, const Node& declaration, const std::string& storage) {
  if (!CodeToken{CodeToken::Kind::Word, storage}.is({"none", "static", "extern", "register", "auto"}))
    throw Error(fmt::format("'{}' is no storage class", storage),
                "use none, static, extern, register or auto");
  if (declaratorsWith(declaration).size() > 1)
    refuseAt(program, declaration, fmt::format("can't change the storage of '{}' alone", declaration.text),
             "it shares its declaration with another");
  EditPlan plan;
  const std::vector<CodeToken> tokens = headerTokensOf(declaration);
  for (const CodeToken& token : tokens)
    if (token.depth == 0 && token.is({"static", "extern", "register"}))
      planTokenRemoval(plan, *declaration.tree, token.range);
  if (storage != "none" && storage != "auto") plan.insert(tokens[0].range, Side::Before, storage + " ");
  program.apply(*declaration.tree, plan);
}

}  // namespace weft
