#include "transform/specialize/BoundValue.h"

#include <fmt/core.h>

#include "transform/code/Lookup.h"
#include "transform/code/Tokens.h"
#include "transform/sites/Probe.h"
#include "transform/specialize/ArrayWrites.h"

namespace weft {
namespace {

using Form = BoundValue::Form;

/// "p->k[n][m]" is "p->k" with the extents "n" and "m".
struct WrittenValue {
  std::string base;
  std::vector<std::string> extents;
};

WrittenValue splitExtents(const std::string& name) {
  const std::vector<CodeToken> tokens = tokensOf(name);
  WrittenValue written{name};
  for (size_t end = tokens.size(); end > 0 && tokens[end - 1].text == "]";) {
    size_t open = end - 1;
    while (open > 0 && (tokens[open].text != "[" || tokens[open].depth != 0)) --open;
    if (open == 0) break;
    const Offset begin = tokens[open].range.end;
    written.extents.emplace(written.extents.begin(), withoutSpace(std::string_view(name).substr(
                                                         begin, tokens[end - 1].range.begin - begin)));
    written.base = withoutSpace(std::string_view(name).substr(0, tokens[open].range.begin));
    end = open;
  }
  return written;
}

const Type& withoutReference(const Type& type) {
  return type.kind == Type::Kind::Reference ? *type.element : type;
}

std::optional<Form> formOf(const Type& type) {
  if (type.kind == Type::Kind::Dependent) return Form::Dependent;
  if (type.size > 8) return std::nullopt;
  switch (type.kind) {
    case Type::Kind::Boolean: return Form::Boolean;
    case Type::Kind::Enum:
    case Type::Kind::Integer: return type.isSigned ? Form::Signed : Form::Unsigned;
    case Type::Kind::Floating:
      return type.size == 8   ? std::optional(Form::Double)
             : type.size == 4 ? std::optional(Form::Float)
                              : std::nullopt;
    case Type::Kind::Pointer:
      return type.element->kind == Type::Kind::Function ? std::optional(Form::Address) : std::nullopt;
    default: return std::nullopt;
  }
}

bool looksLikeContainer(const Type& type) {
  const auto mentions = [&](std::string_view name) {
    return type.canonical->spelling.find(name) != std::string::npos;
  };
  return type.kind == Type::Kind::Sequence ||
         (type.kind == Type::Kind::Dependent &&
          (mentions("vector<") || mentions("array<") || mentions("span<")));
}

/// The pointer that `node` follows to reach its object, as text; empty if none.
std::string pointerFollowedBy(const Node& node) {
  const bool follows = (node.kind == Kind::Member && node.is(Flag::Arrow)) ||
                       node.kind == Kind::ArrayAccess || (node.kind == Kind::Unary && node.text == "*");
  const Node* base = follows ? node.child(node.kind == Kind::Unary ? Role::Operand : Role::Base) : nullptr;
  if (!base || !base->type || base->withoutParens().kind == Kind::This) return "";
  if (base->kind == Kind::Call && !base->child(Role::Callee)) base = base->child(Role::Argument);
  std::string text = asOperand(std::string(node.tree->textOf(base->range)));
  if (base->type->kind == Type::Kind::Pointer) return text;
  return base->type->canonical->spelling.find("_ptr<") != std::string::npos ? text + ".get()" : "";
}

class ValueResolver {
public:
  ValueResolver(Program& program, const Node& function, std::string name)
      : program_(program), function_(function), value_{.name = std::move(name)} {}

  BoundValue resolve(const WrittenValue& written, std::span<const Probed> probed) {
    for (const Probed& part : probed) checkPart(part);
    const Type& type = *probed.front().type;
    const std::string base = asOperand(written.base);
    if (!written.extents.empty()) {
      resolveArray(written, probed);
    } else if (looksLikeContainer(type)) {
      value_.isContainer = true;
      setArray(written.base, base + ".data()", base + ".size()", type.element);
    } else if (type.kind == Type::Kind::Array && type.length) {
      setArray(written.base, written.base, std::to_string(*type.length), type.element);
    } else if (type.kind == Type::Kind::Record && probed.front().isObject) {
      setArray(written.base, "&" + base, "1", &type);
    } else if (const std::optional<Form> form = formOf(type)) {
      value_.form = *form;
    } else if (type.kind == Type::Kind::Pointer || type.kind == Type::Kind::Array) {
      refuse("its length is not given",
             fmt::format("say how many elements are meant, as in \"{}[n]\"", base));
    } else {
      refuse(fmt::format("a '{}' can't be made a constant", type.spelling),
             "name integers, floats, doubles, function pointers, or arrays of them");
    }
    return value_;
  }

private:
  [[noreturn]] void refuse(const std::string& reason, std::string help, const Node* at = nullptr,
                           std::string note = "this is the function") const {
    const Node& place = at ? *at : function_;
    throw Refusal(fmt::format("can't specialize for '{}': {}", value_.name, reason),
                  {{program_.locationOf(*place.tree, at ? place.range : place.name), std::move(note)}},
                  std::move(help));
  }

  void checkSteady(const Type* type) const {
    if (type && (withoutReference(*type).isVolatile || withoutReference(*type).isAtomic ||
                 type->canonical->spelling.find("std::atomic<") != std::string::npos))
      refuse(fmt::format("it is {}, so it may change at any moment",
                         withoutReference(*type).isVolatile ? "volatile" : "atomic"),
             "copy it to an ordinary variable, and specialize a statement or callee that uses the copy");
  }

  void checkPart(const Probed& part) {
    if (part.hasEffects) refuse("reading it would change the program's variables", "");
    checkSteady(part.type.get());
    if (!part.node) return;
    // In reverse, an inner pointer comes before the one that is reached through it.
    for (size_t index = part.node->subtree().size(); index-- > 0;) {
      const Node* node = &part.node->subtree()[index];
      if (node->is(Flag::Unevaluated)) continue;
      checkSteady(node->type);
      if (node->kind == Kind::Call && node->symbol && !node->symbol->isMember && !node->symbol->isDefined &&
          !node->symbol->readsNoMemory && !node->symbol->writesNoMemory && !node->symbol->isSystem)
        refuse(fmt::format("nothing is known of what calling '{}' does", node->symbol->name),
               "name the variables that it reads");
      if (std::string pointer = pointerFollowedBy(*node);
          !pointer.empty() && !std::ranges::count(value_.pointers, pointer))
        value_.pointers.push_back(std::move(pointer));
    }
  }

  void resolveArray(const WrittenValue& written, std::span<const Probed> probed) {
    const Type& type = *probed.front().type;
    const Type* row = type.element;
    for (size_t index = 0; index < written.extents.size(); ++index) {
      const Type& extent = *probed[index + 1].type;
      if (!std::ranges::count(std::array{Type::Kind::Integer, Type::Kind::Enum, Type::Kind::Dependent},
                              extent.kind))
        refuse(
            fmt::format("its length '{}' is a '{}', not an integer", written.extents[index], extent.spelling),
            "");
      if (index == 0 || type.kind == Type::Kind::Dependent) continue;
      if (!row || row->kind != Type::Kind::Array)
        refuse("its rows don't lie side by side in memory",
               fmt::format("name one row, as in \"({}[0])[{}]\"", written.base, written.extents.back()));
      row = row->element;
    }
    const std::string count = written.extents.front();
    value_.isPointer = type.kind == Type::Kind::Pointer;
    value_.isContainer = type.kind == Type::Kind::Sequence || type.kind == Type::Kind::Dependent;
    if (value_.isContainer)
      setArray(written.base, fmt::format("weft_elements({}, {})", written.base, count), count, type.element);
    else if (type.kind == Type::Kind::Pointer || type.kind == Type::Kind::Array)
      setArray(written.base, written.base, count, type.element);
    else
      refuse(fmt::format("'{}' is a '{}', not an array", written.base, type.spelling), "");
  }

  void setArray(const std::string& whole, std::string elements, std::string count, const Type* element) {
    value_.whole = whole;
    value_.elements = std::move(elements);
    value_.count = std::move(count);
    for (; element && element->kind == Type::Kind::Array; element = element->element) {
      checkSteady(element);
      ++value_.rank;
      value_.rowLength *= element->length.value_or(0);
    }
    checkSteady(element);
    const bool isKnown = element && element->kind != Type::Kind::Dependent;
    if (isKnown && (!element->isTrivial || element->size == 0))
      refuse(fmt::format("a '{}' can't be compared byte for byte", element->spelling),
             "name the numbers in it");
    const std::optional<Form> form = isKnown ? formOf(*element) : std::nullopt;
    value_.form = form && form != Form::Address ? *form : Form::Bytes;
    value_.numberSize = value_.form == Form::Bytes ? 1 : element->size;
    if (const Node* write = findArrayWrite(program_, function_, whole))
      refuse("the call writes it, so it is no constant", "specialize for its length alone", write,
             "it is written here");
  }

  Program& program_;
  const Node& function_;
  BoundValue value_;
};

void checkSpecializable(Program& program, const Node& function) {
  const auto refuse = [&](const std::string& reason, std::string help) {
    throw Refusal("can't specialize a function that " + reason,
                  {{program.locationOf(*function.tree, function.name), "this is the function"}},
                  std::move(help));
  };
  if (function.kind != Kind::Function) return;
  for (const Node* parameter : function.children(Role::Parameter))
    if (parameter->symbol && parameter->symbol->type->kind == Type::Kind::Integer &&
        parameter->symbol->type->size > 8)
      refuse("takes a 128-bit integer: GCC and Clang pass those differently", "pass it by address");
}

}  // namespace

std::string asOperand(const std::string& text) {
  return tokensOf(text).size() == 1 ? text : "(" + text + ")";
}

std::vector<BoundValue> resolveBoundValues(Program& program, const Handle& function,
                                           const std::vector<std::string>& names) {
  std::vector<WrittenValue> written;
  std::vector<std::string> parts;
  std::vector<size_t> owners;
  for (const std::string& name : names) {
    written.push_back(splitExtents(name));
    parts.push_back(written.back().base);
    parts.insert(parts.end(), written.back().extents.begin(), written.back().extents.end());
    owners.resize(parts.size(), written.size() - 1);
  }
  program.freshNode(function);
  const std::vector<Probed> probed = probe(program, function, parts);
  const Node* node = &program.node(function);
  if (const Node* definition = node->kind == Kind::Function ? definitionOf(program, *node) : nullptr)
    node = definition;
  for (size_t index = 0; index < probed.size(); ++index)
    if (!probed[index].error.empty())
      throw Error({.message = fmt::format("the value '{}' is not valid at the site: {}", names[owners[index]],
                                          probed[index].error),
                   .notes = {{program.locationOf(*node->tree, node->name), "this is the site"}},
                   .help = probed[index].help});
  checkSpecializable(program, *node);

  std::vector<BoundValue> values;
  std::span<const Probed> rest = probed;
  for (size_t index = 0; index < names.size(); ++index) {
    const size_t count = written[index].extents.size() + 1;
    values.push_back(ValueResolver(program, *node, names[index]).resolve(written[index], rest.first(count)));
    rest = rest.subspan(count);
  }
  return values;
}

}  // namespace weft
