#include "transform/code/Clone.h"

#include <fmt/core.h>

#include <map>
#include <ranges>
#include <set>

#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"
#include "transform/code/SharedStatics.h"
#include "transform/java/Members.h"

namespace weft {
namespace {

void checkCopyable(Program& program, const Node& function, const std::string& name) {
  checkIdentifier(name);
  const Tree& tree = *function.tree;
  const auto refuse = [&](const std::string& why, Range where, const char* note) {
    throw Refusal(fmt::format("can't copy '{}'{}", function.text, why),
                  {{program.locationOf(tree, where), note}});
  };
  const std::vector<CodeToken> words = tokensOf(tree.textOf(function.name));
  const bool isConversion =
      words.size() > 1 && words[0].text == "operator" && words[1].isWord() && !words[1].is({"new", "delete"});
  if (function.is(Flag::Constructor) || function.is(Flag::Destructor) || isConversion)
    refuse(": a constructor, destructor or conversion can have no other name", function.name,
           "it is declared here");
  if (!hasWholeConditionals(tree, wholeExtentOf(function)))
    refuse(": it begins and ends in different #if groups", function.name, "it is declared here");
  std::set<std::string_view> defined;
  for (const Trivia& line : triviaIn(tree, function.range)) {
    const std::vector<CodeToken> parts = tokensOf(tree.textOf(line.range).substr(1));
    if (line.kind != Trivia::Kind::OtherDirective || parts.size() < 2) continue;
    if (parts[0].text == "define") defined.insert(parts[1].text);
    if (parts[0].text == "undef" && !defined.contains(parts[1].text))
      refuse(": it changes a macro that the copy would see", line.range, "here");
  }
  for (const Node* other : nodesNamed(tree, name)) {
    const bool overloads = tree.universe->language != Language::C && other->kind == Kind::Function &&
                           other->type && function.type && other->type->canonical != function.type->canonical;
    if (other->isDeclaration() && other->symbol && function.symbol &&
        other->symbol->owner == function.symbol->owner && !overloads &&
        (other->kind != Kind::Function || other->is(Flag::Definition)))
      refuse(fmt::format(" as '{}': that name is taken", name), other->name, "it is declared here");
  }
}

class Cloner {
public:
  Cloner(Program& program, const Node& original, const std::string& name, const CloneOptions& options)
      : program_(program), original_(original), tree_(*original.tree), name_(name), options_(options) {
    const bool isC = tree_.universe->language == Language::C;
    // A plain `inline` in C defines nothing to link with.
    isStatic_ = !isMethod(original) && original.parent->kind != Kind::Record &&
                (isC ? options.isPrivate || original.is(Flag::Inline)
                     : options.isPrivate && !original.is(Flag::Inline) && !original.is(Flag::Templated));
    for (const Node* other : declarationsOf(program, original)) {
      if (other == &original || other->is(Flag::Definition)) continue;
      const bool isInClass = other->parent->kind == Kind::Record;
      const bool isListed = declarationGroupOf(*other) == other->range;
      const bool isReachable = other->tree == &tree_ || !isStatic_ || original.is(Flag::Static);
      // A friend is declared by its class first, so it can't be static.
      if (isInClass) isStatic_ = false;
      const bool isCopied =
          isInClass || (options.declare && isListed && isReachable && !other->ancestor(Kind::Function));
      (isCopied ? prototypes_ : uncopied_).push_back(other);
    }
  }

  Handle run() {
    const SharedStatics statics = planSharedStatics(program_, original_);
    const Handle handle = program_.reserveHandle(program_.fileOf(original_));
    std::map<const Tree*, EditPlan> plans;
    EditPlan& plan = plans[&tree_];
    (plan += statics.outside) += statics.inside;
    const std::string newLine = "\n" + program_.indentationAt(tree_, original_.range.begin);
    const Range extent = wholeExtentOf(original_);
    // Pragmas above it, and #if groups around its header, go with it.
    const auto above = triviaIn(tree_, {extent.begin, original_.range.begin});
    const auto directive = std::ranges::find_if(above, [&](const Trivia& each) {
      return each.kind != Trivia::Kind::Comment &&
             (each.kind != Trivia::Kind::Pragma || !pragmaText(tree_, each).starts_with("lara"));
    });
    const Range copied{
        directive == above.end() ? original_.range.begin : directive->range.begin,
        hasWholeConditionals(tree_, {extent.begin, original_.range.end}) ? original_.range.end : extent.end};
    Snippet text = inItsNamespace(Snippet::marked(handle.state().mark, definition(copied, statics.inside)));
    if (options_.hidden) text = Snippet::hidden(text);
    if (options_.side == Side::After) {
      addEdit(plan, extent, Side::After, "\n" + newLine + text + (endsLine(tree_, extent.end) ? "" : newLine),
              layer::ordinary);
    } else {
      const Snippet forward =
          needsForwardDeclaration() ? Snippet::hidden(prototypeOf(program_, original_)) + newLine : Snippet();
      addEdit(plan, extent, Side::Before,
              (startsLine(tree_, extent.begin) ? "" : newLine) + forward + text + "\n" + newLine,
              layer::ordinary);
    }
    for (const Node* prototype : prototypes_) planPrototype(plans[prototype->tree], *prototype);
    program_.applyAll({plans.begin(), plans.end()});
    return handle;
  }

  Snippet definition(Range copied, const EditPlan& shared) {
    EditPlan changes = headerChanges(original_);
    EditPlan inBody;
    planKeptName(program_, inBody, original_, original_);
    for (const Node& call : original_.descendants()) {
      if (!isRecursion(call)) continue;
      const Node& callee = call.child(Role::Callee)->withoutParens();
      planRename(inBody, callee, name_);
      if (const Range list = *parenthesesOf(call); !options_.leadingArguments.empty())
        inBody.insert({list.begin, list.begin + 1}, Side::After,
                      options_.leadingArguments + (call.child(Role::Argument) ? ", " : ""));
    }
    if (prototypes_.empty()) planDefaultArguments(changes);
    if (const Node* body = original_.child(Role::Body);
        body && original_.text == "main" && body->kind == Kind::Block && !isMethod(original_))
      if (const Node* last = lastChildOf(*body); !last || last->kind != Kind::Return)
        changes.insert(closingOf(*body), Side::Before, "return 0; ");
    (changes += inBody) += shared;
    if (options_.change) options_.change(original_, changes);
    return program_.copyOf(tree_, copied, changes);
  }

private:
  bool isRecursion(const Node& call) const {
    return options_.recurseIntoCopy && call.kind == Kind::Call && call.child(Role::Callee) &&
           isSameSymbol(call.symbol, original_.symbol) && !call.symbol->isVirtual &&
           !isSpecialization(original_);
  }

  static bool isSpecialization(const Node& function) {
    return !isMethod(function) && tokensIn(*function.tree, templateHeaderOf(function)).size() == 3;
  }

  /// Whether a copy above the original would name it before it is declared.
  bool needsForwardDeclaration() const {
    const auto isEarlier = [&](const Node* other) { return other->tree != &tree_ || other < &original_; };
    if (original_.parent->kind == Kind::Record || std::ranges::any_of(prototypes_, isEarlier) ||
        std::ranges::any_of(uncopied_, isEarlier))
      return false;
    return std::ranges::any_of(original_.descendants(), [&](const Node& use) {
      return use.kind == Kind::Name && isSameSymbol(use.symbol, original_.symbol) &&
             (use.role != Role::Callee || !isRecursion(*use.parent));
    });
  }

  /// `void ns::f() {}` needs a declaration in `ns`, which the copy may lack.
  Snippet inItsNamespace(Snippet text) const {
    if (isMethod(original_)) return text;
    const std::vector<CodeToken> names = tokensIn(tree_, qualifierOf(original_));
    for (const CodeToken& name : std::views::reverse(names))
      if (name.isWord()) text = fmt::format("namespace {} {{\n", name.text) + text + "\n}";
    return text;
  }

  void planPrototype(EditPlan& plan, const Node& prototype) const {
    const Tree& tree = *prototype.tree;
    Snippet text = program_.copyOf(tree, prototype.range, headerChanges(prototype));
    if (options_.hidden) text = Snippet::hidden(text);
    addEdit(plan, wholeExtentOf(prototype), Side::After,
            "\n" + program_.indentationAt(tree, prototype.range.begin) + text, layer::ordinary);
  }

  void planDefaultArguments(EditPlan& changes) const {
    const std::vector<const Node*> own = original_.children(Role::Parameter);
    for (const Node* prototype : uncopied_) {
      const std::vector<const Node*> theirs = prototype->children(Role::Parameter);
      for (std::size_t i = 0; i < own.size() && i < theirs.size(); ++i)
        if (const Node* value = theirs[i]->child(Role::Init); value && !own[i]->child(Role::Init))
          changes.wrap(own[i]->range, {}, " = " + program_.textOf(*value), "default");
    }
  }

  bool dropsAttribute(std::string_view name) const {
    while (name.starts_with('_')) name = name.substr(1, name.size() - 1 - name.ends_with('_'));
    const CodeToken word{CodeToken::Kind::Word, name};
    return word.is({"constructor", "destructor", "alias", "ifunc", "symver"}) ||
           ((options_.isPrivate || isStatic_) &&
            word.is({"weak", "visibility", "externally_visible", "deprecated", "dllexport"})) ||
           (!options_.leadingParameters.empty() &&
            word.is({"nonnull", "format", "format_arg", "alloc_size", "alloc_align", "access"}));
  }

  /// Returns whether `static` is among the words that stay.
  bool planSpecifiers(EditPlan& changes, const Node& function, const std::vector<CodeToken>& tokens,
                      Range list) const {
    bool hasStatic = false;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      const CodeToken& token = tokens[i];
      if (list.contains(token.range) || function.name.contains(token.range)) continue;
      const std::size_t last =
          tokens[i + 1].text == "(" ? std::min(closingBracket(tokens, i + 1), tokens.size() - 1) : i;
      hasStatic |= token.text == "static";
      if (token.depth == 2 && token.isWord() && dropsAttribute(token.text)) {
        changes.remove(
            {(tokens[i - 1].text == "::" ? tokens[i - 2] : token).range.begin, tokens[last].range.end});
        i = last;
      } else if (token.is({"asm", "__asm", "__asm__"})) {
        changes.remove({token.range.begin, tokens[last].range.end});
      } else if (token.text == "extern" && isStatic_) {
        const bool namesLanguage = tokens[i + 1].kind == CodeToken::Kind::Quoted;
        planTokenRemoval(changes, *function.tree, {token.range.begin, tokens[i + namesLanguage].range.end});
      } else if (token.text == "virtual") {
        planTokenRemoval(changes, *function.tree, token.range);
      } else if (token.text == "=" && tokens[i + 1].text == "0" && token.depth == 0) {
        changes.remove({token.range.begin, tokens[i + 1].range.end});
      }
    }
    for (const CodeToken& token : tokens)
      if (token.range.begin >= list.end && token.is({"override", "final"}))
        planTokenRemoval(changes, *function.tree, token.range);
    return hasStatic;
  }

  /// An annotation such as @Override or @Test speaks of the original.
  void planJavaModifiers(EditPlan& changes, const std::vector<CodeToken>& tokens) const {
    const std::size_t end = java::skipModifiers(tokens);
    std::size_t at = 0;
    while (at < end && tokens[at].text != "<") {
      const bool isAnnotation = tokens[at].text == "@";
      const std::size_t next = isAnnotation ? java::skipAnnotation(tokens, at) : at + 1;
      if (isAnnotation
              ? !tokens[at + 1].is({"SuppressWarnings", "SafeVarargs"})
              : options_.isPrivate && tokens[at].is({"public", "protected", "private", "default", "final"}))
        changes.remove({tokens[at].range.begin, tokens[next].range.begin});
      at = next;
    }
    if (options_.isPrivate) addEdit(changes, tokens[at].range, Side::Before, "private ", layer::closest);
  }

  void planParameters(EditPlan& changes, const Node& function, Range list) const {
    const std::string& leading = options_.leadingParameters;
    if (leading.empty()) return;
    if (isOldStyle(function)) {
      std::vector<std::string> parameters{leading};
      for (const CodeToken& name : tokensIn(*function.tree, list)) {
        if (!name.isWord()) continue;
        const std::vector<const Node*> declared = function.children(Role::Parameter);
        const auto found = std::ranges::find(declared, name.text, &Node::text);
        parameters.push_back(found == declared.end() ? "int " + std::string(name.text)
                                                     : (*found)->type->declare(std::string(name.text)));
      }
      changes.replace({list.begin, headerTokensOf(function).back().range.end},
                      "(" + joinedWith(parameters, ", ") + ")");
    } else if (function.child(Role::Parameter) || (function.type && function.type->isVariadic)) {
      changes.insert({list.begin, list.begin + 1}, Side::After, leading + ", ");
    } else if (function.is(Flag::Definition) || !function.type ||
               function.type->parameters.size() == original_.children(Role::Parameter).size()) {
      changes.replace(list, "(" + leading + ")");
    }
  }

  EditPlan headerChanges(const Node& function) const {
    const std::optional<Range> list = parenthesesOf(function);
    EditPlan changes;
    const std::vector<CodeToken> tokens = headerTokensOf(function);
    Range name = function.name;
    if (!isMethod(function)) name.begin = qualifierOf(function).begin;
    Range header = templateHeaderOf(function);
    if (isSpecialization(function) && list) {
      name.end = list->begin;
      changes.remove(header);
    }
    changes.replace(name, name_);
    if (isJava(function)) planJavaModifiers(changes, tokens);
    const bool hasStatic =
        isJava(function) || planSpecifiers(changes, function, tokens, list.value_or(Range{}));
    if (isStatic_ && !hasStatic && function.parent->kind != Kind::Record) {
      // Attributes in double brackets must come first.
      std::size_t at = 0;
      while (tokens[at].range.end <= header.end || tokens[at].is({"[", "__extension__"}))
        at = tokens[at].text == "[" ? closingBracket(tokens, at) + 1 : at + 1;
      changes.insert(tokens[at].range, Side::Before, "static ");
    }
    if (list) planParameters(changes, function, *list);
    return changes;
  }

  Program& program_;
  const Node& original_;
  const Tree& tree_;
  const std::string& name_;
  const CloneOptions& options_;
  bool isStatic_ = false;
  /// The original's other declarations: those that are copied too, and the rest.
  std::vector<const Node*> prototypes_;
  std::vector<const Node*> uncopied_;
};

/// The definition, with the edits inside it parsed.
const Node& definitionToCopy(Program& program, const Handle& function) {
  const Node* definition = definitionOf(program, program.node(function));
  if (!definition)
    refuseAt(
        program, program.node(function),
        fmt::format("can't copy '{}': its definition is in none of the sources", program.node(function).text),
        "it is only declared here", "name the file that defines it as a source too");
  return program.freshNode(program.handleOf(*definition));
}

}  // namespace

Handle cloneFunction(Program& program, const Handle& function, const std::string& name,
                     const CloneOptions& options) {
  const Node& original = definitionToCopy(program, function);
  checkCopyable(program, original, name);
  return Cloner(program, original, name, options).run();
}

std::string cloneText(Program& program, const Handle& function, const std::string& name) {
  const Node& original = definitionToCopy(program, function);
  checkCopyable(program, original, name);
  if (isMethod(original) || !planSharedStatics(program, original).outside.edits().empty())
    refuseAt(program, original,
             fmt::format("can't take a copy of '{}' away from the original", original.text),
             "it is a method, or has static variables", "use clone(name), which puts the copy beside it");
  const CloneOptions options{.declare = false};
  return Cloner(program, original, name, options).definition(original.range, {}).flatText();
}

}  // namespace weft
