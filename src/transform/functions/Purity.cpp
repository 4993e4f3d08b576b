#include "transform/functions/Purity.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <regex>

#include "analysis/Effects.h"
#include "transform/code/Lookup.h"

namespace weft {
namespace {

/// For a library function that touches only its arguments: a letter for each, 'w' where it writes through it.
std::optional<std::string_view> argumentUsesOf(std::string_view name) {
  static const std::map<std::string_view, std::string_view> known = {
      {"strlen", ""},    {"strnlen", ""},   {"strcmp", ""},     {"strncmp", ""}, {"memcmp", ""},
      {"memcpy", "w"},   {"memmove", "w"},  {"memset", "w"},    {"frexp", "-w"}, {"modf", "-w"},
      {"sincos", "-ww"}, {"remquo", "--w"}, {"lgamma_r", "-w"}, {"swap", "ww"},  {"j0", ""},
      {"j1", ""},        {"jn", ""},        {"y0", ""},         {"y1", ""},      {"yn", ""},
      {"exp10", ""},     {"logb", ""},      {"ilogb", ""},      {"scalbn", ""},  {"nextafter", ""},
      {"llrint", ""},    {"gcd", ""},       {"lcm", ""},        {"cabs", ""},    {"carg", ""},
      {"cexp", ""},      {"clog", ""},      {"cpow", ""},       {"csqrt", ""},   {"creal", ""},
      {"cimag", ""},     {"conj", ""}};
  if (name.starts_with("__builtin_")) name.remove_prefix(std::string_view("__builtin_").size());
  auto found = known.find(name);
  if (found == known.end() && (name.ends_with('f') || name.ends_with('l')))
    found = known.find(name.substr(0, name.size() - 1));
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

bool changesContainer(const std::string& method) {
  static const std::regex changing(R"((push|pop|emplace)(_back|_front)?|insert|erase|append|operator\+=)");
  return std::regex_match(method, changing);
}

bool isAddress(const Node* node) {
  return node && node->type &&
         (node->type->kind == Type::Kind::Pointer || node->type->kind == Type::Kind::Array);
}

bool isSpan(const Type* type) {
  return type && type->kind == Type::Kind::Sequence &&
         type->canonical->spelling.find("span<") != std::string::npos;
}

bool isPairOfNumbers(const Type* type) {
  static const std::regex pair(R"((std::)?pair<((bool|char|short|int|long|unsigned|float|double),? ?)+>)");
  return type && std::regex_match(type->canonical->unqualified->spelling, pair);
}

bool holdsConstants(const Type* type) {
  while (type->kind == Type::Kind::Array && !type->isConst) type = type->element;
  return type->isConst;
}

bool isNullPointer(const Node& node) {
  return node.subtree().back().constant == 0 && std::ranges::all_of(node.subtree(), [](const Node& part) {
           return part.kind == Kind::Paren || part.kind == Kind::Cast || part.kind == Kind::Literal;
         });
}

bool showsAddress(const Node& node) {
  if (node.kind == Kind::Cast)
    return isAddress(node.child(Role::Operand)) && node.type && node.type->kind == Type::Kind::Integer;
  if (node.kind != Kind::Binary || node.text == "=" || node.text == "," || node.text == "&&" ||
      node.text == "||")
    return false;
  return std::ranges::all_of(node.children(),
                             [](const Node& side) { return isAddress(&side) && !isNullPointer(side); });
}

/// Whether this mention of a variable reads it, or a part of it, and lets no pointer to it out.
bool onlyReadsVariable(const Node* use) {
  if (use->isDeclaration() || use->is(Flag::Unevaluated)) return true;
  while (use->parent->kind == Kind::Paren || (use->role == Role::Base && !use->is(Flag::Read)))
    use = use->parent;
  return use->is(Flag::Read) && !use->is(Flag::Written) && !use->is(Flag::AddressTaken);
}

class PurityFinder {
public:
  PurityFinder(Program& program, const Node& code) : program_(program), places_(program, code) {
    for (const Node* part : places_.parts())
      for (const Node& child : part->children()) visit(child);
  }

  Purity purity;

private:
  using Objects = Places::Objects;

  /// What weft has woven around a tuned or memoized function changes none of the program's data.
  bool isWefts(const Node& node) const { return program_.originOf(node).hidden; }

  void effect(const Node& at, std::string reason, std::string written = {}, std::string_view field = {}) {
    if (!isWefts(at))
      purity.effects.push_back({&at, std::move(reason), std::move(written), std::string(field)});
  }

  bool isNeverWritten(const Symbol& variable) {
    const auto mention = mentions_.find(&variable);
    return !variable.isExternal && mention != mentions_.end() &&
           std::ranges::all_of(mentionsOf(program_, *mention->second), onlyReadsVariable);
  }

  void read(const Node& at, const Objects& objects) {
    for (ReachedObject object : objects) {
      object.isPart = false;
      if (object.kind == ReachedObject::Kind::Own || object.kind == ReachedObject::Kind::Copy ||
          seen_.contains(object) || isWefts(at))
        continue;
      seen_.insert(object);
      // A span shows what others write, even if it never changes itself.
      const bool isGlobal =
          object.kind == ReachedObject::Kind::Global && !object.isBeyond && !isSpan(object.root->type);
      if (!isGlobal || !holdsConstants(object.root->type))
        purity.reads.push_back({&at, object, isGlobal && isNeverWritten(*object.root)});
    }
  }

  void write(const Node& at, const Objects& objects) {
    if (std::ranges::any_of(at.subtree(),
                            [](const Node& part) { return part.role == Role::Base && isSpan(part.type); }))
      return effect(at, "writes through a span");
    for (const auto& [kind, root, field, isPart, isBeyond] : objects) {
      if (kind == ReachedObject::Kind::Global && !isBeyond)
        effect(at, fmt::format("writes '{}'", root->name), root->name, field);
      else if (kind == ReachedObject::Kind::Unknown)
        effect(at, "writes through a pointer");
      else if (kind == ReachedObject::Kind::Argument && !root)
        effect(at, field.empty() ? "changes its object" : fmt::format("writes the member '{}'", field),
               "this", field);
      else if (kind == ReachedObject::Kind::Argument || kind == ReachedObject::Kind::Global)
        effect(at, fmt::format("writes through '{}'", root->name), root->name, field);
    }
  }

  /// What a function whose body isn't known does with its arguments.
  void useArguments(const Node& call, std::string_view uses) {
    size_t at = 0;
    for (const Node* argument : call.children(Role::Argument)) {
      const bool isWritten = at < uses.size() && uses[at] == 'w';
      const bool isSwapped = call.symbol && call.symbol->name == "swap";
      const Objects objects =
          isAddress(argument) && !isSwapped ? places_.pointedToBy(*argument) : places_.namedBy(*argument);
      if (isWritten && isSwapped && isAddress(argument))
        effect(call, "swaps pointers, which weft can't follow");
      isWritten ? write(*argument, objects) : read(*argument, objects);
      ++at;
    }
    if (const Node* object = receiverOf(call))
      read(call, isAddress(object) ? places_.pointedToBy(*object) : places_.namedBy(*object));
  }

  void visitCall(const Node& call) {
    if (places_.calleeOf(call)) return;
    const LibraryCall known = classifyCall(call);
    if (known != LibraryCall::Unknown) return useArguments(call, known == LibraryCall::Update ? "w" : "");
    const Symbol* function =
        call.symbol && call.symbol->kind == Symbol::Kind::Function ? call.symbol : nullptr;
    const auto uses =
        function && function->isSystem && !function->isMember ? argumentUsesOf(function->name) : std::nullopt;
    if (const Node* object = receiverOf(call);
        object && function && function->isSystem && changesContainer(function->name))
      write(call, isAddress(object) ? places_.pointedToBy(*object) : places_.namedBy(*object));
    useArguments(call, uses.value_or(""));
    if (uses) return;
    if (!function) return effect(call, "calls through a pointer");
    if (function->name == "__errno_location") return effect(call, "uses errno");
    effect(call, fmt::format("calls '{}', {}", function->name,
                             function->isVirtual  ? "which is virtual"
                             : function->isSystem ? "which may have effects"
                                                  : "whose source is not in this weave"));
  }

  void visitConstruction(const Node& node) {
    if (places_.calleeOf(node) && node.type && node.type->isTrivial) return;
    useArguments(node, "");
    const bool isArray = node.type && node.type->kind == Type::Kind::Sequence && node.type->isTrivial;
    if (isOpaque(node) && !isArray && !isPairOfNumbers(node.type))
      effect(node, fmt::format("constructs a '{}'", node.type ? node.type->spelling : "class"));
  }

  static std::string reasonFor(const Node& node) {
    if (node.type && (node.type->isVolatile || node.type->isAtomic))
      return "uses a volatile or atomic object";
    if (node.type && node.type->kind == Type::Kind::Dependent)
      return "has code that depends on a template's type";
    if (node.kind == Kind::New || node.kind == Kind::Delete) return "allocates or frees memory";
    if (node.kind == Kind::Try) return "catches exceptions";
    if (node.kind == Kind::Lambda) return "has a lambda";
    return node.is(Flag::HiddenEffects) ? "runs a destructor, a conversion or a default argument"
                                        : "has code whose effects weft doesn't know";
  }

  void visit(const Node& node) {
    const bool neverReturns = node.kind == Kind::Call && node.symbol && node.symbol->neverReturns;
    if (node.is(Flag::Unevaluated) || node.kind == Kind::Throw || neverReturns) return;
    if ((node.kind == Kind::Name || node.kind == Kind::Member) && node.symbol)
      mentions_.emplace(node.symbol, &node);
    for (const Node& child : node.children()) visit(child);
    purity.usesAddresses |= showsAddress(node) && !isWefts(node);
    if (node.kind == Kind::Construct)
      visitConstruction(node);
    else if (isOpaque(node))
      effect(node, reasonFor(node));
    if (node.kind == Kind::Call) visitCall(node);
    if (node.kind == Kind::ForEach) read(node, places_.namedBy(*node.child(Role::Operand)));
    // The member stands for the part of its object that is used.
    const Node& user = *node.parent;
    const bool holdsField = node.role == Role::Base && user.kind == Kind::Member && !user.is(Flag::Arrow) &&
                            (user.is(Flag::Read) || user.is(Flag::Written));
    if (!node.isExpression() || holdsField) return;
    if (node.is(Flag::Read)) read(node, places_.namedBy(node));
    if (node.is(Flag::Written)) write(node, places_.namedBy(node));
  }

  Program& program_;
  Places places_;
  std::set<ReachedObject> seen_;
  std::map<const Symbol*, const Node*> mentions_;
};

}  // namespace

Purity purityOf(Program& program, const Node& code) {
  if (isJava(code)) throw Error("the purity of Java code is not analysed");
  return PurityFinder(program, code).purity;
}

}  // namespace weft
