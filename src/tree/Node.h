#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>

#include "text/Range.h"
#include "tree/Symbol.h"

namespace weft {

class Tree;

/// Each comment gives the roles of the children. Conversions that aren't written are no nodes: see
/// `converted`. docs/architecture.md says how Java's constructs are told.
enum class Kind : std::uint8_t {
  File,

  // Declarations. `symbol` is what is declared, `text` its name, `name` where that stands.
  Function,   ///< Parameter..., Initializer..., Body. A prototype, method or constructor too.
  Parameter,  ///< Init
  Variable,   ///< Init. In `int a = 1, b;` the first reads `int a = 1` and the second `b`.
  Field,      ///< Init
  Record,     ///< `text` is its name; see Flag::Class, Flag::Union and Flag::Interface
  Enum,
  Enumerator,  ///< Init
  Alias,
  Namespace,  ///< Also `extern "C" { }`, with no name
  OtherDeclaration,

  // Statements. The range includes the closing semicolon.
  Block,
  ExpressionStatement,   ///< Operand
  DeclarationStatement,  ///< Its declarations. Those outside functions stand alone, semicolon included.
  If,                    ///< Init, Condition (an expression or a Variable), Then, Else
  For,                   ///< Init (a statement), Condition, Step (an expression), Body
  ForEach,               ///< Init, Variable, Operand, Body
  While,                 ///< Condition, Body
  DoWhile,               ///< Body, Condition
  Switch,                ///< Init, Condition, Body
  Case,                  ///< Operand (none for `default`), Body; see Flag::Arrow
  Label,                 ///< Body
  Return,                ///< Operand
  Break,
  Continue,
  Goto,   ///< `symbol` is the label; Operand if computed. Also `break l`, `continue l` and `yield`.
  Try,    ///< Init... (resources), Body, then Catch nodes, Finally
  Catch,  ///< Variable, Body
  Empty,
  OtherStatement,  ///< Unknown effects, such as inline assembly. Its operands are still children.

  // Expressions
  Literal,  ///< `text` is its spelling
  Name,     ///< `symbol` is what it refers to
  This,
  Member,       ///< Base (none if `this` is implied); `symbol`; see Flag::Arrow
  ArrayAccess,  ///< Base, Subscript...: `a[i][j]` is one node. Also on a Type::Kind::Sequence.
  Call,         ///< Callee, Argument...; `symbol` if direct. An overloaded operator is a Call with no Callee.
  Construct,    ///< Argument...; `symbol` is the constructor
  Unary,        ///< Operand; `text` is the operator; see Flag::Postfix
  Binary,       ///< Left, Right; `text` is the operator, assignments and the comma included
  Conditional,  ///< Condition, Then, Else
  Cast,         ///< Operand
  Paren,        ///< Operand
  InitList,
  SizeOf,  ///< Also alignof, typeid, noexcept: `text` says which
  New,
  Delete,               ///< Operand
  Throw,                ///< Operand
  Lambda,               ///< Parameter..., Body; captures have no role
  StatementExpression,  ///< Body
  OtherExpression,      ///< Unknown effects. Its operands are still children.
};

enum class Role : std::uint8_t {
  None,
  Parameter,
  /// The expression that a constructor gives a member or base.
  Initializer,
  Body,
  Init,
  Condition,
  Step,
  Then,
  Else,
  Variable,
  Operand,
  Left,
  Right,
  Base,
  Subscript,
  Callee,
  Argument,
  Finally,
};

enum class Flag : std::uint32_t {
  /// Its first token comes from a macro's body or argument.
  InMacro = 1U << 0,
  /// An expression that names an object.
  LValue = 1U << 1,
  /// The object that this expression names is read here. A reference that is only bound has neither flag.
  Read = 1U << 2,
  Written = 1U << 3,
  /// A pointer or a reference to the object that this expression names is made here; an array decays.
  AddressTaken = 1U << 4,
  Postfix = 1U << 5,
  /// A member reached through a pointer, as all are in Java; a `case ->`, which doesn't fall through.
  Arrow = 1U << 6,
  /// Never runs: inside sizeof, decltype and the like.
  Unevaluated = 1U << 7,
  /// Must be a constant: an array's bound, a case, a template's argument, a static's value in C.
  ConstantContext = 1U << 8,
  /// Is or lies in a template.
  Templated = 1U << 9,
  Static = 1U << 10,
  Extern = 1U << 11,
  Inline = 1U << 12,
  Constexpr = 1U << 13,
  Constructor = 1U << 14,
  Destructor = 1U << 15,
  Class = 1U << 16,
  Union = 1U << 17,
  /// A function, record or variable that is defined here.
  Definition = 1U << 18,
  /// Runs code that isn't written here: a conversion operator, a destructor, a default argument, a cleanup.
  HiddenEffects = 1U << 19,
  /// An expression whose object may be moved from.
  XValue = 1U << 20,
  Interface = 1U << 21,
  /// An expression statement that gives a switch expression its value: `case 1 -> x;`.
  Yields = 1U << 22,
};

/// One node of a Tree, which holds them in preorder. Valid until its file is parsed again.
struct Node {
  Kind kind = Kind::File;
  Role role = Role::None;
  std::uint32_t flags = 0;
  /// In the tree's expanded text. A declaration's includes its attributes and template header.
  Range range;
  /// The name that is declared, referred to or called; an operator's token.
  Range name;
  std::uint32_t descendantCount = 0;
  const Node* parent = nullptr;
  const Tree* tree = nullptr;
  const Type* type = nullptr;
  /// The type that the parent uses this value as, after implicit conversions.
  const Type* converted = nullptr;
  const Symbol* symbol = nullptr;
  std::string_view text;
  /// The value of an integer expression that is a constant, before `converted` applies.
  std::optional<std::int64_t> constant;

  class ChildIterator {
  public:
    using value_type = Node;
    using difference_type = std::ptrdiff_t;
    const Node& operator*() const { return *at; }
    ChildIterator& operator++() { return at += at->descendantCount + 1, *this; }
    ChildIterator operator++(int) {
      const ChildIterator old = *this;
      return ++*this, old;
    }
    bool operator==(const ChildIterator&) const = default;
    const Node* at = nullptr;
  };
  struct Children {
    ChildIterator first, last;
    ChildIterator begin() const { return first; }
    ChildIterator end() const { return last; }
    bool empty() const { return first == last; }
  };

  /// In the order of the source.
  Children children() const { return {{this + 1}, {this + 1 + descendantCount}}; }
  std::span<const Node> descendants() const { return {this + 1, descendantCount}; }
  std::span<const Node> subtree() const { return {this, descendantCount + 1}; }
  /// The first child in that role, or null.
  const Node* child(Role wanted) const;
  std::vector<const Node*> children(Role wanted) const;
  /// The nearest enclosing node of that kind, or null.
  const Node* ancestor(Kind wanted) const;
  /// The nearest enclosing function or lambda, or null.
  const Node* enclosingCallable() const;
  const Node& withoutParens() const;
  bool contains(const Node& other) const { return this <= &other && &other <= this + descendantCount; }

  bool is(Flag flag) const { return (flags & static_cast<std::uint32_t>(flag)) != 0; }
  bool isDeclaration() const { return kind >= Kind::Function && kind <= Kind::OtherDeclaration; }
  bool isStatement() const { return kind >= Kind::Block && kind <= Kind::OtherStatement; }
  bool isExpression() const { return kind >= Kind::Literal; }
  bool isLoop() const { return kind >= Kind::For && kind <= Kind::DoWhile; }
};

}  // namespace weft
