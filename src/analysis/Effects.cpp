#include "analysis/Effects.h"

#include <algorithm>

#include "analysis/Liveness.h"
#include "program/Program.h"

namespace weft {
namespace {

bool isMathFunction(std::string_view name) {
  static const std::set<std::string_view> known = {
      "abs",     "labs",     "llabs",  "fabs",    "sqrt",      "cbrt",   "hypot",     "pow",
      "exp",     "exp2",     "expm1",  "log",     "log2",      "log10",  "log1p",     "sin",
      "cos",     "tan",      "asin",   "acos",    "atan",      "atan2",  "sinh",      "cosh",
      "tanh",    "asinh",    "acosh",  "atanh",   "erf",       "erfc",   "floor",     "ceil",
      "trunc",   "round",    "lround", "llround", "rint",      "lrint",  "nearbyint", "fmod",
      "fmin",    "fmax",     "fdim",   "fma",     "ldexp",     "isnan",  "isinf",     "isfinite",
      "signbit", "copysign", "clamp",  "expect",  "remainder", "tgamma", "popcount"};
  if (name.starts_with("__builtin_")) name.remove_prefix(std::string_view("__builtin_").size());
  return known.contains(name) ||
         ((name.ends_with('f') || name.ends_with('l')) && known.contains(name.substr(0, name.size() - 1)));
}

bool isNumber(const Type* type) {
  return type && (type->kind == Type::Kind::Integer || type->kind == Type::Kind::Floating ||
                  type->kind == Type::Kind::Boolean || type->kind == Type::Kind::Enum ||
                  (type->symbol && type->symbol->isSystem && type->symbol->name == "complex"));
}

/// The variable that holds the object which `expression` names; null if a pointer leads there.
const Symbol* holderOf(const Node& expression) {
  const Node& bare = expression.withoutParens();
  if (const Symbol* variable = variableOf(bare))
    return variable->type && variable->type->kind == Type::Kind::Reference ? nullptr : variable;
  const Node* base = bare.child(Role::Base);
  if (!base || !base->type || bare.is(Flag::Arrow)) return nullptr;
  if (bare.kind == Kind::Member) {
    const Symbol* field = bare.symbol;
    const bool isInside =
        field && field->kind == Symbol::Kind::Field && field->type->kind != Type::Kind::Reference;
    return isInside ? holderOf(*base) : nullptr;
  }
  const Type* type = base->type;
  for (std::size_t left = bare.children(Role::Subscript).size(); left > 0; --left, type = type->element)
    if (!type || type->kind != Type::Kind::Array) return nullptr;
  return holderOf(*base);
}

class EffectFinder {
public:
  explicit EffectFinder(Program& program) : program_(program) {}

  void visit(const Node& code, const Node* call) {
    if (code.is(Flag::Unevaluated)) return;
    const Node& shown = call ? *call : code;
    const LibraryCall known = code.kind == Kind::Call ? classifyCall(code) : LibraryCall::Unknown;
    if (known == LibraryCall::Report) return;
    if (isOpaque(code)) note(effects.unknown, shown);
    if (code.kind == Kind::Call) visitCall(code, known, call);
    if (code.kind == Kind::ForEach || (code.kind == Kind::ArrayAccess && !holderOf(code) && readsTable(code)))
      note(effects.readsMemory, shown);
    if (code.kind == Kind::Conditional || isUpdate(code)) {
      // The operands carry the flags, unless the result is assigned to.
      if (code.is(Flag::Written)) note(effects.unknown, shown);
    } else if (known == LibraryCall::Unknown) {
      if (code.is(Flag::Read) || (code.is(Flag::AddressTaken) && isLentAsConstant(code)))
        access(code, call, effects.reads, effects.readsMemory);
      if (code.is(Flag::Written)) access(code, call, effects.writes, effects.writesMemory);
    }
    for (const Node& child : code.children()) visit(child, call);
  }

  Effects effects;

private:
  static void note(const Node*& first, const Node& node, bool happens = true) {
    if (!first && happens) first = &node;
  }
  static bool isUpdate(const Node& node) {
    return node.kind == Kind::Binary || (node.kind == Kind::Unary && node.text != "*");
  }
  static bool readsTable(const Node& access) {
    return access.children(Role::Subscript).size() > 1 ||
           access.child(Role::Base)->type->kind == Type::Kind::Sequence;
  }

  void access(const Node& node, const Node* call, std::set<const Symbol*>& named, const Node*& memory) {
    const Symbol* holder = holderOf(node);
    if (!holder) return note(memory, call ? *call : node);
    if (call && holder->storage == Symbol::Storage::Automatic) return;
    // Another parse has symbols of its own, which can't be compared with the caller's.
    if (call && node.tree->universe != call->tree->universe) return note(effects.unknown, *call);
    named.insert(holder);
  }

  void visitCall(const Node& call, LibraryCall known, const Node* outer) {
    const Node& shown = outer ? *outer : call;
    if (known == LibraryCall::Size || known == LibraryCall::Data) {
      access(*receiverOf(call), outer, effects.reads, effects.readsMemory);
    } else if (known == LibraryCall::Update || known == LibraryCall::Pure) {
      for (const Node* argument : call.children(Role::Argument))
        if (argument->is(Flag::LValue) && variableOf(*argument))
          access(*argument, outer, effects.reads, effects.readsMemory);
      if (known == LibraryCall::Update)
        access(*call.child(Role::Argument), outer, effects.writes, effects.writesMemory);
    } else if (known == LibraryCall::Unknown) {
      if (const Node* callee = calleeOf(program_, call)) {
        if (visited_.insert(callee).second) visit(*callee->child(Role::Body), &shown);
      } else {
        note(call.symbol && call.symbol->writesNoMemory ? effects.readsMemory : effects.unknown, shown);
      }
    }
  }

  Program& program_;
  std::set<const Node*> visited_;
};

const Node* definitionIn(const Node& scope, const Symbol& function) {
  for (const Node& node : scope.children()) {
    if (node.kind == Kind::Function && node.symbol && node.child(Role::Body) &&
        (node.symbol == &function || (!function.id.empty() && node.symbol->id == function.id)))
      return &node;
    if (node.kind == Kind::Namespace || node.kind == Kind::Record || node.kind == Kind::DeclarationStatement)
      if (const Node* found = definitionIn(node, function)) return found;
  }
  return nullptr;
}

}  // namespace

Effects effectsOf(Program& program, const Node& code) {
  EffectFinder finder(program);
  finder.visit(code, nullptr);
  return std::move(finder.effects);
}

bool isInvariant(Program& program, const Node& expression, const Node& code) {
  if (expression.constant && expression.kind == Kind::Literal) return true;
  const Effects own = effectsOf(program, expression);
  if (!own.changesNothing()) return false;
  const Effects other = effectsOf(program, code);
  const bool writesAnywhere = other.writesMemory || other.unknown;
  for (const Symbol* variable : own.reads) {
    if (other.writes.contains(variable) || declares(code, *variable)) return false;
    if (writesAnywhere && !variable->type->isConst && escapes(*variable, expression)) return false;
  }
  if (!own.readsMemory) return true;
  return !writesAnywhere &&
         std::ranges::none_of(other.writes, [&](const Symbol* variable) { return escapes(*variable, code); });
}

const Node* calleeOf(Program& program, const Node& call) {
  const Symbol* function = call.symbol;
  if (!function || function->kind != Symbol::Kind::Function || function->isVirtual || function->isSystem ||
      !function->isDefined)
    return nullptr;
  const Node* found = definitionIn(call.tree->root(), *function);
  for (SourceFile* file : program.files())
    if (!found && file->isHeader() && !file->isNew())
      found = definitionIn(program.tree(*file).root(), *function);
  // Queued edits may have given it effects that its tree doesn't show.
  return found && !program.isEdited(*found->tree, found->range) ? found : nullptr;
}

const Node* receiverOf(const Node& call) {
  const Node* callee = call.child(Role::Callee);
  return callee && callee->kind == Kind::Member ? callee->child(Role::Base) : nullptr;
}

LibraryCall classifyCall(const Node& call) {
  const Symbol* function = call.symbol;
  if (!function || function->kind != Symbol::Kind::Function) return LibraryCall::Unknown;
  const std::string& name = function->name;
  const std::vector<const Node*> arguments = call.children(Role::Argument);
  if (name == "weft_guard_failed_at") return LibraryCall::Report;
  if (!function->isSystem) return function->readsNoMemory ? LibraryCall::Pure : LibraryCall::Unknown;
  if (name == "__assert_fail") return LibraryCall::Report;
  if (const Node* object = receiverOf(call)) {
    if (!object->type || object->type->kind != Type::Kind::Sequence) return LibraryCall::Unknown;
    return name == "size" ? LibraryCall::Size : name == "data" ? LibraryCall::Data : LibraryCall::Unknown;
  }
  if (!std::ranges::all_of(arguments, [](const Node* argument) { return isNumber(argument->type); }))
    return LibraryCall::Unknown;
  // Only std::complex makes these calls.
  for (const std::string_view arithmetic : {"operator+", "operator-", "operator*", "operator/"})
    if (!arguments.empty() && name.starts_with(arithmetic) && name != "operator->")
      return name.ends_with('=') ? LibraryCall::Update : LibraryCall::Pure;
  if (arguments.size() == 2 && name == "min") return LibraryCall::Minimum;
  if (arguments.size() == 2 && name == "max") return LibraryCall::Maximum;
  // A constant function may still return an address that differs between threads, as errno's does.
  const bool isPure = isMathFunction(name) || (function->readsNoMemory && isNumber(call.type));
  return isPure ? LibraryCall::Pure : LibraryCall::Unknown;
}

bool isOpaque(const Node& node) {
  if (node.is(Flag::HiddenEffects)) return true;
  if (node.type && (node.type->isVolatile || node.type->isAtomic) &&
      (node.is(Flag::Read) || node.is(Flag::Written)))
    return true;
  if (node.isExpression() && node.type && node.type->kind == Type::Kind::Dependent) return true;
  switch (node.kind) {
    case Kind::OtherExpression: return !node.constant;
    case Kind::Construct: {
      if (isNumber(node.type)) return false;
      const Node* copied = node.child(Role::Argument);
      return !node.type || !node.type->isTrivial || !copied ||
             copied->descendantCount + 1 != node.descendantCount ||
             copied->type->canonical->unqualified != node.type->canonical->unqualified;
    }
    case Kind::ForEach: {
      const Type* range = node.child(Role::Operand)->type;
      return !range || (range->kind != Type::Kind::Array && range->kind != Type::Kind::Sequence);
    }
    case Kind::OtherStatement:
    case Kind::New:
    case Kind::Delete:
    case Kind::Throw:
    case Kind::Try:
    case Kind::Lambda: return true;
    default: return false;
  }
}

}  // namespace weft
