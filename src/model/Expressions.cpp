// Expressions other than calls.
#include <cstdlib>

#include "model/Edits.h"
#include "model/Families.h"
#include "model/Search.h"
#include "model/Types.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Extract.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"

namespace weft::model {
namespace {

/// The name or member at the root of `a`, `a[i]` or `(a)`.
const Node& namingPart(const Node& expression) {
  const Node* part = &expression.withoutParens();
  while (part->kind == Kind::ArrayAccess && part->child(Role::Base))
    part = &part->child(Role::Base)->withoutParens();
  return *part;
}

const Node* referredDeclaration(Call& c) {
  const Node& known = namingPart(c.node());
  if (!known.name.empty() && c.program.isEdited(*known.tree, known.name)) c.program.freshTree(c.file());
  const Node& name = namingPart(c.node());
  if (const Node* definition = definitionOf(c.program, name)) return definition;
  const std::vector<const Node*> all = declarationsOf(c.program, name);
  return all.empty() ? nullptr : all.front();
}

const Node* referredVariable(Call& c) {
  const Node* found = referredDeclaration(c);
  return found && (found->kind == Kind::Variable || found->kind == Kind::Parameter) ? found : nullptr;
}

bool namesVariable(const Node& use) { return use.symbol && use.symbol->kind <= Symbol::Kind::Field; }

/// The access that a name is the base of, or itself.
const Node& accessAround(const Node& node) {
  const Node* outer = &withParens(node);
  while ((outer->role == Role::Base && outer->parent->role != Role::Callee) ||
         (outer->parent->kind == Kind::Unary && outer->parent->text == "*"))
    outer = &withParens(*outer->parent);
  return *outer;
}

std::string_view useOf(Call& c) {
  // Writing an element or a member is a use of the access, not of its base.
  const Node& access = withParens(c.node());
  return !access.is(Flag::Written) || access.role == Role::Base ? "read"
         : access.is(Flag::Read)                                ? "readwrite"
                                                                : "write";
}

std::string_view operatorKindOf(Call& c) {
  const Node& node = c.node();
  if (node.kind == Kind::Conditional) return "ternary";
  if (node.kind == Kind::Unary && (node.text == "++" || node.text == "--"))
    return node.is(Flag::Postfix) ? (node.text == "++" ? "post_inc" : "post_dec")
                                  : (node.text == "++" ? "pre_inc" : "pre_dec");
  for (const OperatorName& each : operatorNames())
    if (each.sign == node.text && each.isUnary == (node.kind == Kind::Unary)) return each.name;
  return node.text;
}

std::vector<const Node*> memberChainOf(Call& c) {
  std::vector<const Node*> chain;
  for (const Node* link = &c.node(); link;
       link = link->kind == Kind::Member ? link->child(Role::Base) : nullptr) {
    while (link->kind == Kind::Paren ||
           (link->kind == Kind::Unary && (link->text == "*" || link->text == "&")))
      ++link;
    chain.insert(chain.begin(), link);
  }
  return chain;
}

JoinPoint extractPoint(Call& c) {
  const std::string name = c.has(0) ? c.text(0) : c.program.freshName("value");
  c.target();
  return declaredPoint(extractToVariable(c.program, c.handle(), name), "vardecl", name);
}

double floatValueOf(Call& c) {
  std::string digits(c.node().text);
  std::erase(digits, '\'');
  std::erase(digits, '_');
  return std::strtod(digits.c_str(), nullptr);
}

Entry operand(std::string_view name, std::string_view summary, Role role, std::string_view setter = {}) {
  Entry entry = attribute(name, "Expression", summary,
                          Run(std::function([role](Call& c) { return c.toValue(partAt(c, role)); })))
                    .selectable("expression");
  return std::move(entry).writable(
      Run(std::function([role](Call& c) { return replacePart(c, role), Value{}; })), setter);
}

void addOperators(Table& table) {
  table.add("op",
            {
                attribute("operator", "string", "As it is written.",
                          [](Call& c) { return c.node().kind == Kind::Conditional ? "?:" : c.node().text; }),
                attribute("kind", "string",
                          "Its name, such as `add`, `lt`, `l_and`, `add_assign`, `post_inc` or `deref`.",
                          operatorKindOf),
                attribute("isBitwise", "boolean", "Whether it works on bits.",
                          [](Call& c) {
                            const Node& node = c.node();
                            return node.kind == Kind::Unary
                                       ? node.text == "~"
                                       : CodeToken{{}, node.text}.is({"&", "|", "^", "<<", ">>", "&=", "|=",
                                                                      "^=", "<<=", ">>=", ">>>", ">>>="});
                          }),
            });
  table.add("binaryOp", {
                            operand("left", "Its left operand.", Role::Left, "setLeft"),
                            operand("right", "Its right operand.", Role::Right, "setRight"),
                            attribute("isAssignment", "boolean", "Whether it is `=`, `+=` or the like.",
                                      [](Call& c) { return isAssignment(c.node()); }),
                        });
  table.add("unaryOp", {
                           operand("operand", "Its operand.", Role::Operand),
                           attribute("isPointerDeref", "boolean", "Whether it is `*`.",
                                     [](Call& c) { return c.node().text == "*"; }),
                       });
  table.add("ternaryOp", {
                             operand("cond", "Its condition.", Role::Condition),
                             operand("trueExpr", "Its value for true.", Role::Then),
                             operand("falseExpr", "Its value for false.", Role::Else),
                         });
  table.add("parenExpr", {operand("subExpr", "What it encloses.", Role::Operand)});
  table.add("cast", {
                        operand("subExpr", "What it converts.", Role::Operand),
                        attribute("fromType", "Type", "The type of that.",
                                  [](Call& c) { return declaredTypeOf(*partAt(c, Role::Operand)); }),
                        attribute("toType", "Type", "Its own type.", [](Call& c) { return valueTypeOf(c); }),
                    });
  table.add("unaryExprOrType",
            {
                attribute("kind", "string", "`sizeof`, `alignof`, `typeid` and so on.",
                          [](Call& c) { return c.node().text; }),
                attribute("argExpr", "Expression | undefined", "Its operand, unless that is a type.",
                          [](Call& c) { return partAt(c, Role::Operand); }),
                attribute("hasArgExpr", "boolean", "Whether it has one.",
                          [](Call& c) { return partAt(c, Role::Operand) != nullptr; }),
            });
  table.add("intLiteral", {attribute("value", "number | undefined", "Its value.",
                                     [](Call& c) { return c.node().constant; })});
  table.add("floatLiteral", {attribute("value", "number", "Its value.", floatValueOf)});
  table.add("boolLiteral",
            {attribute("value", "boolean", "Its value.", [](Call& c) { return c.node().constant == 1; })});
}

void addAccesses(Table& table) {
  for (const std::string_view type : {"var", "call"})
    table.add(type, {
                        attribute("name", "string", "Setting it changes this one use.",
                                  [](Call& c) { return currentName(c.program, c.self); })
                            .writable(
                                [](Call& c) {
                                  if (auto* detached = held<Detached>(c.self))
                                    detached->name = c.text(0);
                                  else
                                    renameUse(c.program, c.target(), c.text(0));
                                },
                                "setName"),
                    });
  table.add(
      "var",
      {
          attribute("declaration", "Decl | undefined", "What it names, if the project declares that.",
                    referredDeclaration),
          attribute("isField", "boolean", "Whether that is a member of a record.",
                    [](Call& c) { return namesVariable(c.node()) && c.node().symbol->isMember; }),
          attribute("isArray", "boolean", "Whether it is an array.",
                    [](Call& c) {
                      const Type* type = c.node().type;
                      return type && (type->kind == Type::Kind::Array || type->isArrayReference);
                    }),
          attribute("isPrimitive", "boolean", "Whether it is a number, a character or a truth value.",
                    [](Call& c) { return c.node().type && c.node().type->kind <= Type::Kind::Floating; }),
      });
  for (const std::string_view owner : {"file", "function", "statement"})
    table.addSelect(owner, "var", "var",
                    [](Call& c) { return descendantsOf(c.program, c.self, {"var", namesVariable, true}); });
  table.add("varref", {
                          attribute("isFunctionCall", "boolean", "Whether it names what a call calls.",
                                    [](Call& c) { return withParens(c.node()).role == Role::Callee; }),
                          attribute("kind", "string", "`function_call` or `var_access`.",
                                    [](Call& c) {
                                      return withParens(c.node()).role == Role::Callee ? "function_call"
                                                                                       : "var_access";
                                    }),
                          attribute("useExpr", "Expression",
                                    "The access, such as `a[i].x`, that it is the base of; or itself.",
                                    [](Call& c) { return &accessAround(c.node()); }),
                      });
  table.add(
      "arrayAccess",
      {
          attribute("arrayVar", "Expression", "What is subscripted, without parentheses.",
                    [](Call& c) { return &partAt(c, Role::Base)->withoutParens(); })
              .selectable("expression"),
          attribute("subscript", "Expression[]", "Its subscripts, from the left.",
                    [](Call& c) { return partsAt(c, Role::Subscript); })
              .selectable("expression"),
          attribute("numSubscripts", "number", "How many there are.",
                    [](Call& c) { return partsAt(c, Role::Subscript).size(); }),
          attribute("name", "string", "The array's name.",
                    [](Call& c) { return currentName(c.program, pointOf(c.program, namingPart(c.node()))); }),
      });
  table.add(
      "memberAccess",
      {
          attribute("base", "Expression | undefined", "The object, unless `this` is implied.",
                    [](Call& c) { return partAt(c, Role::Base); }),
          attribute("arrow", "boolean", "Whether it is written with `->`.",
                    [](Call& c) { return c.node().is(Flag::Arrow); }),
          attribute("memberChain", "Expression[]", "`a`, `a.b` and `a.b.c` for `a.b.c`.", memberChainOf),
          attribute("memberChainNames", "string[]", "Their names.",
                    [](Call& c) {
                      std::vector<std::string> names;
                      for (const Node* link : memberChainOf(c))
                        names.push_back(nameOf(*link).empty() ? c.program.textOf(*link)
                                                              : std::string(nameOf(*link)));
                      return names;
                    }),
      });
}

}  // namespace

std::span<const OperatorName> operatorNames() {
  static constexpr OperatorName names[] = {
      {"*", "mul"},
      {"/", "div"},
      {"%", "rem"},
      {"+", "add"},
      {"-", "sub"},
      {"<<", "shl"},
      {">>", "shr"},
      {">>>", "ushr"},
      {">>>=", "ushr_assign"},
      {"<=>", "cmp"},
      {"<", "lt"},
      {">", "gt"},
      {"<=", "le"},
      {">=", "ge"},
      {"==", "eq"},
      {"!=", "ne"},
      {"&", "and"},
      {"^", "xor"},
      {"|", "or"},
      {"&&", "l_and"},
      {"||", "l_or"},
      {"=", "assign"},
      {"*=", "mul_assign"},
      {"/=", "div_assign"},
      {"%=", "rem_assign"},
      {"+=", "add_assign"},
      {"-=", "sub_assign"},
      {"<<=", "shl_assign"},
      {">>=", "shr_assign"},
      {"&=", "and_assign"},
      {"^=", "xor_assign"},
      {"|=", "or_assign"},
      {",", "comma"},
      {".*", "ptr_mem_d"},
      {"->*", "ptr_mem_i"},
      {"&", "addr_of", true},
      {"*", "deref", true},
      {"+", "plus", true},
      {"-", "minus", true},
      {"~", "not", true},
      {"!", "l_not", true},
      {"++", "pre_inc", true},
      {"--", "pre_dec", true},
      {"++", "post_inc", true},
      {"--", "post_dec", true},
  };
  return names;
}

void addExpressions(Table& table) {
  table.add(
      "expression",
      {
          attribute("vardecl", "Vardecl | undefined", "The variable that it names or subscripts.",
                    referredVariable)
              .selectable("vardecl"),
          attribute("decl", "Decl | undefined",
                    "What it names, subscripts or calls, if the project declares that.", referredDeclaration),
          attribute("use", R"("read" | "write" | "readwrite")",
                    "What happens to the object that it names. The `a` of `a[i] = 0` is read: see `useExpr`.",
                    useOf)
              .alias("reference"),
          attribute("isFunctionArgument", "boolean", "Whether it is an argument of a call.",
                    [](Call& c) { return withParens(c.node()).role == Role::Argument; }),
          attribute("constantValue", "number | undefined", "Its value, if it is an integer constant.",
                    [](Call& c) { return c.freshNode().constant; }),
          attribute("isEvaluated", "boolean",
                    "False inside `sizeof` and the like, and where the compiler needs a constant.",
                    [](Call& c) { return !neverRuns(c.node()); }),
          action("extract", "Vardecl", "Computes it in a new variable just before its statement.",
                 {{"name", "string", true}}, extractPoint)
              .alias("extractToVariable"),
      });
  addOperators(table);
  addAccesses(table);
}

}  // namespace weft::model
