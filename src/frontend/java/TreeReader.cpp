#include "frontend/java/TreeReader.h"

#include <map>
#include <optional>
#include <span>
#include <utility>

namespace weft::java {
namespace {

// The Java side calls each value by its name here, so the order of an enum is no part of the protocol.
#define WEFT_NAMED(scope, name) {#name, scope::name}

const std::map<std::string_view, Kind> nodeKinds = {
#define K(name) WEFT_NAMED(Kind, name)
    K(File),
    K(Function),
    K(Parameter),
    K(Variable),
    K(Field),
    K(Record),
    K(Enumerator),
    K(OtherDeclaration),
    K(Block),
    K(ExpressionStatement),
    K(DeclarationStatement),
    K(If),
    K(For),
    K(ForEach),
    K(While),
    K(DoWhile),
    K(Switch),
    K(Case),
    K(Label),
    K(Return),
    K(Break),
    K(Continue),
    K(Goto),
    K(Try),
    K(Catch),
    K(Empty),
    K(OtherStatement),
    K(Literal),
    K(Name),
    K(This),
    K(Member),
    K(ArrayAccess),
    K(Call),
    K(Construct),
    K(Unary),
    K(Binary),
    K(Conditional),
    K(Cast),
    K(Paren),
    K(InitList),
    K(New),
    K(Throw),
    K(Lambda),
    K(OtherExpression)};
#undef K
const std::map<std::string_view, Role> nodeRoles = {
#define K(name) WEFT_NAMED(Role, name)
    K(None),    K(Parameter), K(Body),  K(Init), K(Condition), K(Step),   K(Then),     K(Else),   K(Variable),
    K(Operand), K(Left),      K(Right), K(Base), K(Subscript), K(Callee), K(Argument), K(Finally)};
#undef K
const std::map<std::string_view, Flag> nodeFlags = {
#define K(name) WEFT_NAMED(Flag, name)
    K(LValue),      K(Read),  K(Written),    K(Postfix),       K(Arrow),     K(ConstantContext), K(Static),
    K(Constructor), K(Class), K(Definition), K(HiddenEffects), K(Interface), K(Yields)};
#undef K
const std::map<std::string_view, Type::Kind> typeKinds = {
#define K(name) WEFT_NAMED(Type::Kind, name)
    K(Void), K(Boolean), K(Integer), K(Floating), K(Pointer), K(Record), K(Function), K(Other)};
#undef K
const std::map<std::string_view, Symbol::Kind> symbolKinds = {
#define K(name) WEFT_NAMED(Symbol::Kind, name)
    K(Variable), K(Parameter), K(Field), K(Function), K(Enumerator), K(Type), K(Label)};
#undef K
const std::map<std::string_view, Trivia::Kind> triviaKinds = {WEFT_NAMED(Trivia::Kind, Comment),
                                                              WEFT_NAMED(Trivia::Kind, Include),
                                                              WEFT_NAMED(Trivia::Kind, OtherDirective)};
#undef WEFT_NAMED

/// Words between spaces.
class Traits {
public:
  explicit Traits(std::string_view words) : words_(' ' + std::string(words) + ' ') {}
  bool has(std::string_view word) const {
    return words_.find(' ' + std::string(word) + ' ') != std::string::npos;
  }

private:
  std::string words_;
};

class TreeReader {
public:
  TreeReader(MessageReader& answer, unsigned release) : in_(answer) {
    universe_->language = Language::Java;
    universe_->standard = release;
    for (std::string& name : in_.texts()) universe_->identifiers.insert(std::move(name));
    for (std::string& word : in_.texts())
      words_.push_back({*universe_->strings.insert(std::move(word)).first});
    universe_->types.resize(in_.number());
    universe_->symbols.resize(in_.number());
    for (Type& type : universe_->types) read(type);
    for (Symbol& symbol : universe_->symbols) read(symbol);
  }

  std::shared_ptr<const Tree> tree(const std::function<const std::string&(const std::string&)>& textOf) {
    auto tree = std::make_shared<Tree>();
    tree->path = in_.text();
    tree->package = in_.text();
    tree->universe = universe_;
    tree->expanded = std::make_shared<ExpandedText>(ExpandedText{textOf(tree->path)});
    for (std::uint32_t left = in_.number(); left > 0; --left) {
      const Trivia::Kind kind = triviaKinds.at(word().text);
      tree->trivia.push_back({kind, range()});
    }
    readNode(*tree);
    const Node* parent = tree->nodes.data();
    for (Node& node : std::span(tree->nodes).subspan(1)) {
      while (!parent->contains(node)) parent = parent->parent;
      node.parent = std::exchange(parent, &node);
    }
    return tree;
  }

private:
  /// With what it means as a kind, a role or flags, once it has been used so.
  struct Word {
    std::string_view text;
    std::optional<Kind> kind;
    std::optional<Role> role;
    std::optional<std::uint32_t> flags;
  };

  Word& word() { return words_.at(in_.number()); }
  Range range() { return {in_.number(), in_.number()}; }

  const Type* type() {
    const std::uint32_t number = in_.number();
    return number == 0 ? nullptr : &universe_->types.at(number - 1);
  }

  const Symbol* symbol() {
    const std::uint32_t number = in_.number();
    return number == 0 ? nullptr : &universe_->symbols.at(number - 1);
  }

  std::vector<const Type*> types() {
    std::vector<const Type*> list(in_.number());
    for (const Type*& each : list) each = type();
    return list;
  }

  void read(Type& to) {
    to.kind = typeKinds.at(in_.text());
    const Traits traits(in_.text());
    to.isConst = traits.has("Const");
    to.isVolatile = traits.has("Volatile");
    to.isSigned = traits.has("Signed");
    to.isTrivial = traits.has("Trivial");
    to.isVariadic = traits.has("Variadic");
    to.isArrayReference = traits.has("ArrayReference");
    to.spelling = in_.text();
    to.beforeName = to.spelling + ' ';
    to.size = to.alignment = in_.number();
    to.element = type();
    to.canonical = &to;
    const Type* unqualified = type();
    to.unqualified = unqualified ? unqualified : &to;
    to.symbol = symbol();
    to.parameters = types();
    to.thrown = types();
  }

  void read(Symbol& to) {
    to.kind = symbolKinds.at(in_.text());
    const Traits traits(in_.text());
    to.storage = traits.has("Static")      ? Symbol::Storage::Static
                 : traits.has("Automatic") ? Symbol::Storage::Automatic
                                           : Symbol::Storage::None;
    to.isLocal = traits.has("Local");
    to.isExternal = traits.has("External");
    to.isSystem = traits.has("System");
    to.isMember = traits.has("Member");
    to.isVirtual = traits.has("Virtual");
    to.isPublic = traits.has("Public");
    to.isDefined = traits.has("Defined");
    for (std::string* text :
         {&to.name, &to.qualifiedName, &to.id, &to.modifiers, &to.keyword, &to.typeParameters})
      *text = in_.text();
    to.type = type();
    to.owner = symbol();
    to.supertypes = types();
    to.declared = {in_.text(), in_.number(), in_.number(), static_cast<unsigned>(to.name.size())};
  }

  static std::uint32_t flagsIn(std::string_view words) {
    const Traits traits(words);
    std::uint32_t flags = 0;
    for (const auto& [name, flag] : nodeFlags)
      flags |= traits.has(name) ? static_cast<std::uint32_t>(flag) : 0;
    return flags;
  }

  void readNode(Tree& tree) {
    Word &kind = word(), &role = word(), &flags = word();
    if (!kind.kind) kind.kind = nodeKinds.at(kind.text);
    if (!role.role) role.role = nodeRoles.at(role.text);
    if (!flags.flags) flags.flags = flagsIn(flags.text);
    Node node{.kind = *kind.kind,
              .role = *role.role,
              .flags = *flags.flags,
              .range = range(),
              .name = range(),
              .tree = &tree,
              .type = type(),
              .converted = type(),
              .symbol = symbol(),
              .text = word().text};
    if (node.kind == Kind::Literal) node.text = tree.textOf(node.range);
    if (in_.number()) {
      const std::uint64_t high = in_.number();
      node.constant = static_cast<std::int64_t>(high << 32 | in_.number());
    }
    const std::size_t index = tree.nodes.size();
    tree.nodes.push_back(node);
    for (std::uint32_t left = in_.number(); left > 0; --left) readNode(tree);
    tree.nodes[index].descendantCount = tree.nodes.size() - index - 1;
  }

  MessageReader& in_;
  std::shared_ptr<Universe> universe_ = std::make_shared<Universe>();
  std::vector<Word> words_;
};

}  // namespace

std::vector<std::shared_ptr<const Tree>> readTrees(
    MessageReader& answer, unsigned release,
    const std::function<const std::string&(const std::string&)>& textOf) {
  TreeReader reader(answer, release);
  std::vector<std::shared_ptr<const Tree>> trees(answer.number());
  for (auto& tree : trees) tree = reader.tree(textOf);
  return trees;
}

}  // namespace weft::java
