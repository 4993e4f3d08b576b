#include "transform/code/Rename.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/java/Members.h"

namespace weft {
namespace {

/// Where a name is written, file by file.
using Spellings = std::map<const Tree*, std::set<Range>>;

bool isTypeDeclaration(const Node& node) {
  return node.kind == Kind::Record || node.kind == Kind::Enum || node.kind == Kind::Alias ||
         node.kind == Kind::Namespace;
}

void checkNoClash(Program& program, const Node& declaration, const std::vector<const Node*>& mentions,
                  const std::string& name) {
  const auto refuse = [&](const Node& other) {
    refuseAt(program, other,
             fmt::format("can't rename '{}' to '{}': that name means something else there", declaration.text,
                         name),
             "this is the other one", "choose another name");
  };
  const bool canOverload =
      declaration.kind == Kind::Function && declaration.tree->universe->language == Language::Cpp;
  for (const Node* mention : mentions) {
    if (mention->tree->universe->macros.contains(name))
      throw Refusal(fmt::format("can't rename '{}' to '{}', which is a macro", declaration.text, name));
    // `a.name` can only mean a member.
    if (mention->kind == Kind::Member && mention->child(Role::Base)) continue;
    for (const Node* other : nodesNamed(*mention->tree, name)) {
      if (isSameSymbol(other->symbol, declaration.symbol) || other->kind == Kind::Label ||
          other->kind == Kind::Goto)
        continue;
      // In Java the order of members doesn't matter, and methods have names of their own.
      const auto isCallable = [](const Node& node) {
        return node.symbol && node.symbol->kind == Symbol::Kind::Function;
      };
      if (isJava(declaration) && isCallable(*other) != isCallable(declaration)) continue;
      if (isJava(declaration) && !declaration.symbol->isLocal && other->isDeclaration() &&
          other->parent->kind == Kind::Record && other->parent->contains(*mention))
        refuse(*other);
      if (canOverload && (!other->symbol || other->symbol->kind == Symbol::Kind::Function)) continue;
      if (other->kind == Kind::Member && other->child(Role::Base)) continue;
      const bool isHidden = other->isDeclaration() && scopeOf(*other).contains(*mention) && other < mention &&
                            (scopeOf(*other).kind != Kind::File || !declaration.symbol->isLocal) &&
                            (declaration.kind != Kind::Field ||
                             (mention->role != Role::None && other->symbol && other->symbol->isLocal));
      const bool hides = mention->isDeclaration() && !other->isDeclaration() &&
                         scopeOf(*mention).contains(*other) &&
                         (other > mention || declaration.kind == Kind::Field) &&
                         (!other->symbol || !other->symbol->isLocal || declaration.symbol->isLocal);
      if (isHidden || hides) refuse(*other);
    }
  }
}

/// A template's use of the name is resolved anew for each instantiation, and may or may not mean
/// `declaration`.
void checkNoUnresolvedUse(Program& program, const Node& declaration) {
  const bool isMember = declaration.symbol->isMember || declaration.kind == Kind::Field;
  if (!isMember && declaration.kind != Kind::Function) return;
  for (SourceFile* file : program.files())
    for (const Node* use : nodesNamed(program.tree(*file), declaration.text))
      if (!use->symbol && use->is(Flag::Templated) &&
          (use->kind == Kind::Name || (isMember && use->kind == Kind::Member)) &&
          !program.isGone(program.handleOf(*use)) && !program.isEdited(*use->tree, use->name))
        refuseAt(program, *use,
                 fmt::format("can't rename '{}': a template may or may not mean it", declaration.text),
                 "what this names depends on the template's arguments",
                 "if it does mean it, call setName on this use first");
}

/// Types aren't nodes, nor are the names in designators, member initializers and `using`: they are the
/// spellings of the name that no node accounts for.
void addUnclaimedSpellings(Program& program, const Node& declaration, Spellings& spellings) {
  const std::string_view name = declaration.text;
  for (SourceFile* file : program.files()) {
    const Tree& tree = program.tree(*file);
    if (declaration.symbol->isLocal && &tree != declaration.tree) continue;
    const Range range = declaration.symbol->isLocal ? scopeOf(declaration).range : tree.root().range;
    if (tree.textOf(range).find(name) == std::string_view::npos) continue;
    std::set<Offset> claimed;
    bool isAmbiguous = false;
    for (const Node* node : nodesNamed(tree, name)) {
      const bool isOwnMember = node->symbol && isSameSymbol(node->symbol->owner, declaration.symbol);
      if (!isOwnMember) claimed.insert(node->name.begin);
      isAmbiguous |= node->kind == declaration.kind && range.contains(node->range) &&
                     !isSameSymbol(node->symbol, declaration.symbol);
    }
    const std::vector<CodeToken> tokens = tokensIn(tree, range);
    for (const CodeToken& token : tokens) {
      if (token.text != name || claimed.contains(token.range.begin)) continue;
      // Where no node shows it, C names a function only in this attribute.
      const bool isCleanup = &token - tokens.data() >= 2 && (&token)[-2].is({"cleanup", "__cleanup__"});
      if (declaration.kind == Kind::Function && tree.universe->language == Language::C && !isCleanup)
        continue;
      if (isAmbiguous && (isTypeDeclaration(declaration) || declaration.kind == Kind::Field))
        throw Refusal(fmt::format("can't tell which '{}' is meant", name),
                      {{program.locationOf(tree, token.range), "here"}});
      if (!isAmbiguous) spellings[&tree].insert(token.range);
    }
  }
}

void addImportSpellings(Program& program, const Node& declaration, Spellings& spellings) {
  for (SourceFile* file : declaration.is(Flag::Static) || declaration.kind == Kind::Enumerator
                              ? program.files()
                              : std::vector<SourceFile*>()) {
    const Tree& tree = program.tree(*file);
    for (const Trivia& line : tree.trivia)
      if (line.kind == Trivia::Kind::Include &&
          tree.textOf(line.range).ends_with(' ' + declaration.symbol->qualifiedName + ';'))
        spellings[&tree].insert(
            {static_cast<Offset>(line.range.end - 1 - declaration.text.size()), line.range.end - 1});
  }
}

/// The clauses of an OpenMP directive name variables.
void addPragmaSpellings(const Node& declaration, Spellings& spellings) {
  const Tree& tree = *declaration.tree;
  const Node& scope = declaration.kind == Kind::Parameter ? *declaration.parent : scopeOf(declaration);
  for (const Trivia& pragma : triviaIn(tree, {declaration.range.end, scope.range.end})) {
    if (pragma.kind != Trivia::Kind::Pragma || !pragmaText(tree, pragma).starts_with("omp")) continue;
    const bool isHidden = std::ranges::any_of(nodesNamed(tree, declaration.text), [&](const Node* other) {
      return other > &declaration && other->isDeclaration() && other->range.end <= pragma.range.begin &&
             scopeOf(*other).range.contains(pragma.range);
    });
    for (const CodeToken& token : tokensOf(tree.textOf(pragma.range).substr(1), pragma.range.begin + 1))
      if (!isHidden && token.depth > 0 && token.text == declaration.text)
        spellings[&tree].insert(token.range);
  }
}

void planSpelling(EditPlan& plan, Range range, const std::string& text) {
  plan.replace(range, Snippet::standingFor(range, text));
}

}  // namespace

void checkIdentifier(const std::string& name) {
  if (!isIdentifier(name) || isKeyword(name)) throw Error(fmt::format("'{}' is not a valid name", name));
}

void planRename(EditPlan& plan, const Node& node, const std::string& text) {
  planSpelling(plan, node.name, text);
}

void renameUse(Program& program, const Node& use, const std::string& name) {
  if (use.name.empty() || (use.kind == Kind::Call && !use.child(Role::Callee)))
    refuseAt(program, use, "can't rename this, since it is written without a name", "this is the expression",
             "use replaceWith");
  if (isBlankText(name)) checkIdentifier(name);
  EditPlan plan;
  planRename(plan, use, name);
  program.apply(*use.tree, plan);
}

void renameDeclaration(Program& program, const Handle& handle, const std::string& name) {
  checkIdentifier(name);
  const Node& known = program.node(handle);
  if (program.textOf(*known.tree, known.name) == name) return;
  if (known.symbol && known.symbol->isLocal) {
    const std::string old(known.text);
    const auto mentionsEither = [&](std::string_view text) { return Code(text).mentions({old, name}); };
    if (program.writes(*known.tree, scopeOf(known).range, mentionsEither) ||
        program.isEdited(*known.tree, known.name))
      program.freshTree(handle.file());
  } else {
    refreshMentions(program, std::string(known.text));
    refreshMentions(program, name);
  }
  const Node& declaration = program.node(handle);
  if (!declaration.symbol || !isIdentifier(declaration.text) || declaration.is(Flag::Constructor) ||
      declaration.name.empty())
    refuseAt(program, declaration, "can't rename a declaration that has no name of its own", "this is it");
  const bool isComponent = declaration.kind == Kind::Field && !declaration.is(Flag::Static) &&
                           declaration.symbol->owner && declaration.symbol->owner->keyword == "record";
  if (isJava(declaration) && (declaration.kind == Kind::Record || isComponent))
    refuseAt(program, declaration,
             fmt::format("can't rename '{}': Java's types and a record's components keep their names",
                         declaration.text),
             "it is declared here");
  if (isJava(declaration) ? java::takesPartInOverriding(program, declaration) : declaration.symbol->isVirtual)
    refuseAt(program, declaration, fmt::format("can't rename the virtual method '{}'", declaration.text),
             "other classes' methods override it, or are overridden, by this name");
  const std::vector<const Node*> mentions = mentionsOf(program, declaration);
  checkNoClash(program, declaration, mentions, name);
  checkNoUnresolvedUse(program, declaration);

  Spellings spellings;
  for (const Node* mention : mentions)
    if (mention->tree->textOf(mention->name) == declaration.text &&
        !program.isGone(program.handleOf(*mention)))
      spellings[mention->tree].insert(mention->name);
  if (isJava(declaration))
    addImportSpellings(program, declaration, spellings);
  else
    addUnclaimedSpellings(program, declaration, spellings);
  if (declaration.kind == Kind::Variable || declaration.kind == Kind::Parameter)
    addPragmaSpellings(declaration, spellings);
  std::vector<std::pair<const Tree*, EditPlan>> plans;
  for (const auto& [tree, ranges] : spellings) {
    EditPlan& plan = plans.emplace_back(tree, EditPlan()).second;
    for (const Range range : ranges) planSpelling(plan, range, name);
  }
  program.applyAll(plans);
}

}  // namespace weft
