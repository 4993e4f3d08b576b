#include "transform/functions/Captures.h"

#include <fmt/core.h>

#include <set>

#include "analysis/Liveness.h"
#include "analysis/Obstacle.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"

namespace weft {
namespace {

const Node& functionAround(const Node& statement) {
  const Node* function = statement.enclosingCallable();
  if (!function || !statement.isStatement() || statement.role == Role::Init)
    throw Error("only statements of a function can be outlined");
  return *function;
}

bool isStructuredBinding(const Node& declaration) {
  return declaration.kind == Kind::Variable && declaration.parent->kind == Kind::Variable;
}

using Words = std::set<std::string, std::less<>>;

void addWords(Words& words, std::string_view text) {
  for (const CodeToken& token : tokensOf(text))
    if (token.isWord()) words.emplace(token.text);
}

Words wordsOfPragmas(const Tree& tree, Range range) {
  Words words;
  for (const Trivia& trivia : triviaIn(tree, range))
    if (trivia.kind == Trivia::Kind::Pragma) addWords(words, pragmaText(tree, trivia));
  return words;
}

bool isChangedIn(std::span<const Node> nodes, const Symbol& variable) {
  return std::ranges::any_of(nodes, [&](const Node& use) {
    if (use.kind != Kind::Name || use.symbol != &variable) return false;
    return use.is(Flag::Written) || withParens(use).is(Flag::Written);
  });
}

/// Whether a lambda around `code` that isn't mutable holds a copy of the variable.
bool isConstantCopyIn(const Node& code, const Node& declaration) {
  if (declaration.symbol->storage != Symbol::Storage::Automatic) return false;
  for (const Node* lambda = code.ancestor(Kind::Lambda); lambda; lambda = lambda->ancestor(Kind::Lambda)) {
    if (lambda->contains(declaration) && (declaration.parent != lambda || declaration.kind != Kind::Variable))
      break;
    const std::vector<CodeToken> head =
        tokensIn(*code.tree, {lambda->range.begin, lambda->child(Role::Body)->range.begin});
    bool isCopy = head[1].text == "=";
    for (size_t at = 1; at < closingBracket(head, 0); ++at)
      if (head[at].text == declaration.text && head[at].depth == 1 && head[at - 1].is({"[", ",", "&"}))
        isCopy = head[at - 1].text != "&";
    if (isCopy) return std::ranges::count(head, "mutable", &CodeToken::text) == 0;
  }
  return false;
}

/// Decides the captures of one region.
class CaptureAnalysis {
public:
  explicit CaptureAnalysis(const Region& region)
      : region_(region),
        isCpp_(region.first.tree->universe->language == Language::Cpp),
        inPragmas_(wordsOfPragmas(*region.first.tree, region.range)),
        mayBeShared_(wordsOfPragmas(*region.first.tree, {region.function.range.begin, region.range.begin})
                         .contains("parallel")) {}

  std::vector<Capture> run() {
    std::vector<Capture> captures;
    Words written = inPragmas_;
    addWords(written, region_.first.tree->textOf(region_.range));
    // Backwards, since the type of a variable-length array names variables declared before it.
    const auto nodes = region_.host.descendants();
    for (size_t index = nodes.size(); index-- > 0;) {
      const Node* node = &nodes[index];
      if (!node->isDeclaration() || !node->symbol || !node->enclosingCallable()->contains(region_.function))
        continue;
      if (region_.contains(*node)) {
        if (const std::optional<Capture> capture = captureOwn(*node)) captures.push_back(*capture);
      } else if (isVisible(*node) && (written.contains(node->text) || inTypes_.contains(node->text))) {
        if (const std::optional<Capture> capture = captureOuter(*node)) captures.push_back(*capture);
      }
    }
    std::ranges::reverse(captures);
    return captures;
  }

private:
  bool isVisible(const Node& declaration) const {
    const Node* scope = isStructuredBinding(declaration) ? declaration.parent->parent : declaration.parent;
    while (scope->kind == Kind::DeclarationStatement || scope->kind == Kind::Enum) scope = scope->parent;
    return &declaration < &region_.first && scope->contains(region_.first);
  }

  bool isUsedIn(std::span<const Node> nodes, const Symbol& symbol) const {
    return std::ranges::count(nodes, &symbol, &Node::symbol) > 0;
  }

  std::optional<Capture> captureOuter(const Node& declaration) {
    const Symbol& variable = *declaration.symbol;
    if (declaration.kind != Kind::Variable && declaration.kind != Kind::Parameter)
      throw Obstacle(fmt::format("they use '{}', which is declared inside the function", variable.name),
                     {{&declaration, "it is declared here"}});
    const bool isInType = inTypes_.erase(variable.name) > 0;
    if (!isUsedIn(region_.nodes(), variable) && !isInType && !inPragmas_.contains(variable.name))
      return std::nullopt;
    if (!captured_.insert(variable.name).second) {
      if (!isInType) return std::nullopt;
      throw Obstacle(fmt::format("they need two variables named '{}'", variable.name),
                     {{&declaration, "this is one"}});
    }
    checkNameable(*variable.type, declaration);
    addWords(inTypes_, variable.type->spelling);
    const Capture capture = modeOf(declaration);
    const bool isFixed =
        capture.mode == Capture::Mode::Constant ||
        (capture.mode == Capture::Mode::Value && !isChangedIn(region_.function.descendants(), variable));
    if (isInType && !isFixed)
      throw Obstacle(fmt::format("the size of an array depends on '{}', which may change", variable.name),
                     {{&declaration, "it is declared here"}});
    if (capture.mode == Capture::Mode::Pointer && inPragmas_.contains(variable.name))
      throw Obstacle(
          fmt::format("a pragma names '{}', which would be reached through a pointer", variable.name),
          {{&declaration, "it is declared here"}});
    return capture;
  }

  Capture modeOf(const Node& declaration) const {
    const Symbol& variable = *declaration.symbol;
    const Type& type = *variable.type;
    const Node* init = declaration.child(Role::Init);
    if (isStructuredBinding(declaration)) return {&declaration, Capture::Mode::Reference};
    // What a lambda captures outlives one run of its body.
    const bool isCaptured = declaration.enclosingCallable() != &region_.function ||
                            (declaration.parent == &region_.function && declaration.kind == Kind::Variable);
    const bool escaping = !isCaptured && escapes(variable, region_.first);
    const auto onlyDecays = [&](const Node& use) {
      return use.symbol != &variable ||
             (withParens(use).converted && withParens(use).converted->kind == Type::Kind::Pointer);
    };
    if (isCpp_ && declaration.kind == Kind::Variable && type.isConst && init && init->constant && !escaping &&
        type.kind != Type::Kind::Floating)
      return {&declaration, Capture::Mode::Constant};
    if (isCaptured && !isConstantCopyIn(region_.first, declaration))
      return {&declaration, Capture::Mode::Reference};
    if (isCaptured)
      return {&declaration, isScalar(&type) ? Capture::Mode::Value : Capture::Mode::ConstReference};
    if (type.kind == Type::Kind::Array && std::ranges::all_of(region_.nodes(), onlyDecays))
      return {&declaration, Capture::Mode::Decayed};
    const Capture inPlace{&declaration, isCpp_ ? Capture::Mode::Reference : Capture::Mode::Pointer};
    if (!isScalar(&type) || escaping) return inPlace;
    if (!isChangedIn(region_.nodes(), variable)) {
      const bool mayChangeMeanwhile = mayBeShared_ && isChangedIn(region_.function.descendants(), variable);
      return mayChangeMeanwhile ? inPlace : Capture{&declaration, Capture::Mode::Value};
    }
    const bool isRead = std::ranges::any_of(region_.statements, [&](const Node* statement) {
      return readsIncomingValue(*statement, variable) && !isSetBefore(*statement, variable);
    });
    const bool isNeeded = isNeededAfter(variable);
    // Another thread, or a handler of an exception, would see the variable before it is copied back.
    const bool hasHandler = std::ranges::count(region_.function.descendants(), Kind::Try, &Node::kind) > 0;
    if ((mayBeShared_ && (isRead || isNeeded)) || (hasHandler && isNeeded)) return inPlace;
    return {&declaration, Capture::Mode::Copied, isRead || isNeeded, isNeeded};
  }

  /// Whether an earlier statement of the region is a plain assignment to the variable.
  bool isSetBefore(const Node& later, const Symbol& variable) const {
    if (std::ranges::count(region_.nodes(), Kind::Label, &Node::kind) > 0) return false;
    return std::ranges::any_of(region_.statements, [&](const Node* statement) {
      const Node* assignment =
          statement->kind == Kind::ExpressionStatement ? statement->child(Role::Operand) : nullptr;
      return statement < &later && assignment && assignment->kind == Kind::Binary &&
             assignment->text == "=" && variableOf(*assignment->child(Role::Left)) == &variable;
    });
  }

  bool isNeededAfter(const Symbol& variable) const {
    return isLiveAfter(region_.last, variable) ||
           std::ranges::any_of(region_.statements, [&](const Node* statement) {
             return std::ranges::any_of(jumpsOutOf(*statement),
                                        [](auto* jump) { return jump->kind != Kind::Return; });
           });
  }

  std::optional<Capture> captureOwn(const Node& declaration) const {
    const Node& scope = scopeOf(declaration);
    if (region_.contains(scope)) return std::nullopt;
    const Symbol& symbol = *declaration.symbol;
    const std::span<const Node> later(region_.nodes().data() + region_.nodes().size(),
                                      scope.subtree().data() + scope.subtree().size());
    if (later.empty()) return std::nullopt;
    Words laterWords;
    addWords(laterWords, scope.tree->textOf({region_.range.end, scope.range.end}));
    const bool isAutomatic =
        declaration.kind == Kind::Variable && symbol.storage == Symbol::Storage::Automatic;
    const bool isUsed =
        declaration.kind == Kind::Variable ? isUsedIn(later, symbol) : laterWords.contains(symbol.name);
    const bool mustLiveOn = isAutomatic && (!symbol.type->isTrivial || escapes(symbol, declaration)) &&
                            symbol.type->kind != Type::Kind::Reference && !isOnlyIndexed(symbol);
    if (!isUsed && !mustLiveOn) return std::nullopt;
    if (!isAutomatic || mustLiveOn || !isScalar(symbol.type))
      throw Obstacle(fmt::format("'{}' is declared in them and must live on after them", symbol.name),
                     {{&declaration, "it is declared here"}});
    checkNameable(*symbol.type, declaration);
    return Capture{&declaration, Capture::Mode::Copied, false, true};
  }

  bool isOnlyIndexed(const Symbol& array) const {
    return array.type->kind == Type::Kind::Array && array.type->isTrivial &&
           std::ranges::all_of(region_.nodes(), [&](const Node& use) {
             return use.kind != Kind::Name || use.symbol != &array ||
                    (use.role == Role::Base && !use.parent->is(Flag::AddressTaken));
           });
  }

  const Region& region_;
  bool isCpp_;
  Words inPragmas_;
  /// The region may run on several threads of an OpenMP team.
  bool mayBeShared_;
  Words inTypes_;
  Words captured_;
};

}  // namespace

Region::Region(const Node& first, const Node& last)
    : first(first),
      last(last),
      function(functionAround(first)),
      host(first.ancestor(Kind::Function) ? *first.ancestor(Kind::Function) : function),
      range{extentOf(first).range.begin, extentOf(last).range.end} {
  if (&first != &last && (first.parent != last.parent || first.parent->kind != Kind::Block || &first > &last))
    throw Error("the first and the last statement to outline must be in one block, in that order");
  for (const Node& sibling : first.parent->children())
    if (contains(sibling)) statements.push_back(&sibling);
}

std::span<const Node> Region::nodes() const { return {&first, &last + last.descendantCount + 1}; }

std::vector<Capture> capturesOf(const Region& region) { return CaptureAnalysis(region).run(); }

void checkNameable(const Type& type, const Node& user) {
  const bool isUnnamed = std::ranges::any_of(tokensOf(type.spelling), [](const CodeToken& token) {
    return token.is({"auto", "decltype", "typeof", "__typeof__", "lambda", "unnamed", "anonymous"});
  });
  bool isLocal = false;
  for (const Type* part = &type; part; part = part->element)
    isLocal |= part->symbol && part->symbol->isLocal && part->kind != Type::Kind::Dependent;
  if (isUnnamed || isLocal)
    throw Obstacle(fmt::format("the type '{}' can't be named outside the function", type.spelling),
                   {{&user, "it is used here"}});
}

}  // namespace weft
