// Names, variables, fields and records.
#include <fmt/core.h>

#include "model/Edits.h"
#include "model/Families.h"
#include "model/Search.h"
#include "model/Types.h"
#include "transform/code/Additions.h"
#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"
#include "transform/code/Retype.h"
#include "transform/java/Members.h"

namespace weft::model {
namespace {

void renamePoint(Call& c) {
  if (auto* detached = held<Detached>(c.self))
    detached->name = c.text(0);
  else
    renameDeclaration(c.program, c.handle(), c.text(0));
}

std::string separatorOf(const Call& c) { return isJava(c.node()) ? "." : "::"; }

std::string qualifierText(Call& c) {
  const Symbol* symbol = c.node().symbol;
  const std::size_t end =
      symbol ? symbol->qualifiedName.rfind(separatorOf(c) + symbol->name) : std::string::npos;
  return end == std::string::npos ? "" : symbol->qualifiedName.substr(0, end);
}

std::string_view accessOf(Call& c) {
  const Node* member = &c.node();
  if (isJava(*member) && !member->symbol->isLocal) {
    for (const std::string_view access : {"public", "protected", "private"})
      if (java::hasModifier(*member, access)) return access;
    return "package";
  }
  for (const Node* each :
       member->parent->kind == Kind::Record ? std::vector<const Node*>() : declarationsOf(c.program, *member))
    if (each->parent->kind == Kind::Record && member->symbol->isMember) member = each;
  if (member->parent->kind != Kind::Record) return "public";
  std::string_view access = member->parent->is(Flag::Class) ? "private" : "public";
  for (const Node& other : member->parent->children())
    if (&other < member && other.kind == Kind::OtherDeclaration && !other.text.empty()) access = other.text;
  return access;
}

std::string_view storageClassOf(Call& c) {
  const Node& known = c.node();
  if (c.program.isEdited(*known.tree, {known.range.begin, known.name.begin})) c.program.freshTree(c.file());
  const Node& node = c.node();
  return node.is(Flag::Static)            ? "static"
         : node.is(Flag::Extern)          ? "extern"
         : hasSpecifier(node, "register") ? "register"
                                          : "none";
}

std::string_view initStyleOf(Call& c) {
  const Node* value = partAt(c, Role::Init);
  if (!value) return "NO_INIT";
  if (headerTokensOf(c.node()).back().text == "=") return "CINIT";
  return value->tree->textOf(value->range).starts_with('{') ? "LIST_INIT" : "CALL_INIT";
}

void setInit(const Call& c, const std::string& value, bool dropsConst) {
  if (auto* detached = held<Detached>(c.self))
    detached->tail = (detached->type ? detached->type->afterName : "") + (value.empty() ? "" : " = " + value);
  else
    setInitializer(c.program, c.freshNode(), value, dropsConst);
}

std::vector<const Node*> referencesTo(Call& c) {
  refreshMentions(c.program, currentName(c.program, c.self));
  std::vector<const Node*> found = mentionsOf(c.program, c.node());
  std::erase_if(found, [&](const Node* node) {
    return node->isDeclaration() || node->kind == Kind::Call || c.program.originOf(*node).hidden;
  });
  return found;
}

const Node* recordDefining(Program& program, const Tree& near, const std::string& name,
                           const Symbol* symbol) {
  const Node* found = nullptr;
  for (SourceFile* file : program.files())
    for (const Node* node : nodesNamed(program.tree(*file), name))
      if (node->kind == Kind::Record && node->is(Flag::Definition) &&
          (!symbol || isSameSymbol(node->symbol, symbol)) && (!found || node->tree == &near))
        found = node;
  return found;
}

const Node* recordOf(Call& c) {
  const Node& member = c.node();
  if (member.parent->kind == Kind::Record) return member.parent;
  return member.symbol->owner
             ? recordDefining(c.program, *member.tree, member.symbol->owner->name, member.symbol->owner)
             : nullptr;
}

/// Null for one that the project doesn't define. Those of C++ are found by name.
std::vector<const Node*> directBasesOf(Program& program, const Node& record) {
  std::vector<const Node*> bases;
  if (isJava(record)) {
    for (const Type* base : record.symbol->supertypes)
      bases.push_back(recordDefining(program, *record.tree, base->symbol->name, base->symbol));
    return bases;
  }
  if (!record.is(Flag::Definition) || record.name.empty()) return bases;
  const std::string_view header =
      record.tree->textOf({record.name.end, std::max(record.name.end, openingOf(record).begin)});
  const std::size_t colon = header.find(':');
  for (const std::string& base :
       splitAtCommas(colon == std::string_view::npos ? "" : header.substr(colon + 1))) {
    const std::vector<CodeToken> words = tokensOf(std::string_view(base).substr(0, base.find('<')));
    if (!words.empty())
      bases.push_back(recordDefining(program, *record.tree, std::string(words.back().text), nullptr));
  }
  return bases;
}

std::vector<const Node*> basesOf(Program& program, const Node& record, bool isTransitive) {
  std::vector<const Node*> bases;
  for (const Node* found : directBasesOf(program, record)) {
    if (!found || found == &record) continue;
    bases.push_back(found);
    for (const Node* farther : isTransitive ? basesOf(program, *found, true) : std::vector<const Node*>())
      if (std::ranges::find(bases, farther) == bases.end()) bases.push_back(farther);
  }
  return bases;
}

std::vector<const Node*> allMethodsOf(Call& c) {
  std::vector<const Node*> records = basesOf(c.program, c.freshNode(), true), methods;
  records.insert(records.begin(), &c.node());
  for (const Node* record : records)
    for (const Node& member : record->children())
      if (isMethod(member)) methods.push_back(&member);
  return methods;
}

bool isAbstractRecord(Call& c) {
  if (isJava(c.node())) return java::hasModifier(c.node(), "abstract");
  std::vector<std::string> seen;
  for (const Node* method : allMethodsOf(c)) {
    const std::string signature =
        signatureOf(method->is(Flag::Destructor) ? "~" : method->text, *method->type);

    if (std::ranges::find(seen, signature) == seen.end() && endsWithValue(*method, "0")) return true;
    seen.push_back(signature);
  }
  return false;
}

Value addMemberTo(const Call& c, const std::string& code, std::string_view type) {
  if (held<Detached>(c.self)) {
    const Value text{code};
    return insertInside({c.program, c.self, {&text, 1}, c.member}, Side::After, 0);
  }
  const Code text(code);
  const std::vector<std::string_view> names = text.declaredNames();
  const Handle handle = addMember(c.program, c.node(), text);
  if (text.mentions({"public", "private", "protected"}) && !java::isJavaProgram(c.program)) return {};
  return {declaredPoint(handle, type, names.size() == 1 ? std::string(names[0]) : "")};
}

const Node* canonicalOf(Call& c) {
  if (const Node* definition = definitionOf(c.program, c.node())) return definition;
  const std::vector<const Node*> all = declarationsOf(c.program, c.node());
  return all.empty() ? &c.node() : all.front();
}

void addNames(Table& table) {
  table.add("namedDecl",
            {
                attribute("name", "string", "Setting it renames every declaration and use, in every file.",
                          [](Call& c) { return currentName(c.program, c.self); })
                    .writable(renamePoint, "setName"),
                attribute("qualifiedPrefix", "string",
                          "The namespaces and classes around it, joined by `::`; in Java the package and "
                          "classes, joined by dots.",
                          qualifierText),
                attribute("qualifiedName", "string", "Its name after that prefix.",
                          [](Call& c) {
                            const std::string prefix = qualifierText(c);
                            return (prefix.empty() ? "" : prefix + separatorOf(c)) +
                                   currentName(c.program, c.self);
                          }),
                attribute("access", R"("public" | "protected" | "private" | "package")",
                          "In C and C++, public for what is no member.", accessOf)
                    .alias("privacy"),
                attribute("isPublic", "boolean", "Whether that is public.",
                          [](Call& c) { return accessOf(c) == "public"; }),
                attribute("isTemplate", "boolean",
                          "Whether it has a template header or type parameters of its own.",
                          [](Call& c) {
                            return isJava(c.node()) ? !c.node().symbol->typeParameters.empty()
                                                    : !templateHeaderOf(c.node()).empty();
                          }),
                attribute("canonical", "this",
                          "Its definition or, if the project has none, its first declaration.", canonicalOf),
                attribute("isCanonical", "boolean", "Whether it is that one.",
                          [](Call& c) { return canonicalOf(c) == &c.node(); }),
                attribute("references", "Expression[]", "The expressions that name it, in every file.",
                          referencesTo),
            });
  table.add(
      "declarator",
      {
          attribute("storageClass", "string", "`none`, `static`, `extern` or `register`.", storageClassOf)
              .writable([](Call& c) { storageClassOf(c), setStorageClass(c.program, c.node(), c.text(0)); },
                        "setStorageClass"),
          attribute("isStatic", "boolean", "Whether it is declared `static`.",
                    [](Call& c) { return storageClassOf(c) == "static"; }),
      });
  for (const std::string_view type : {"method", "field"})
    table.add(type,
              {attribute("record", "RecordJp | undefined", "The record that it is a member of.", recordOf)});
  table.add("enumDecl", {
                            attribute("enumerators", "EnumeratorDecl[]", "Its constants.",
                                      [](Call& c) { return childrenOfType(c, "enumeratorDecl"); })
                                .selectable("enumeratorDecl", "enumerator"),
                        });
  table.add("enumeratorDecl", {attribute("value", "number | undefined", "Its value.",
                                         [](Call& c) { return c.node().constant; })});
  addSearches(table, "namespace", {"function", "record", "struct", "class", "vardecl", "decl"});
}

void addVariables(Table& table) {
  for (const std::string_view type : {"vardecl", "field"})
    table.add(type,
              {
                  attribute("init", "Expression | undefined", "Its initializer.",
                            [](Call& c) { return partAt(c, Role::Init); })
                      .writable([](Call& c) { setInit(c, c.has(0) ? c.code(0) : "", false); }, "setInit")
                      .selectable("expression"),
                  attribute("hasInit", "boolean", "Whether it has one.",
                            [](Call& c) { return partAt(c, Role::Init) != nullptr; }),
              });
  table.add(
      "vardecl",
      {
          attribute("initStyle", "string",
                    "`NO_INIT`, `CINIT` for `=`, `CALL_INIT` for `()` or `LIST_INIT` for `{}`.", initStyleOf),
          attribute("isParam", "boolean", "Whether it is a parameter.",
                    [](Call& c) { return isA(typeOf(c.program, c.self), "param"); }),
          attribute("isGlobal", "boolean", "Whether it belongs to no function.",
                    [](Call& c) { return !c.node().symbol->isLocal; }),
          attribute("definition", "Vardecl | undefined", "The declaration that defines it.",
                    [](Call& c) {
                      return c.node().kind == Kind::Parameter ? &c.node() : definitionOf(c.program, c.node());
                    }),
          action("removeInit", "void",
                 "Removes its initializer and, unless `removeConst` is false, its `const`.",
                 {{"removeConst", "boolean", true}}, [](Call& c) { setInit(c, "", c.flag(0, true)); }),
          query("varref", "Varref", "A use of it that is in no file yet.", {},
                [](Call& c) {
                  return pointOf("varref", {.name = currentName(c.program, c.self), .type = valueTypeOf(c)});
                }),
      });
}

void addRecords(Table& table) {
  table.add(
      "record",
      {
          attribute(
              "kind", R"("struct" | "class" | "union" | "interface" | "enum" | "record" | "annotation")",
              "Its keyword.",
              [](Call& c) -> std::string_view {
                if (isJava(c.node())) return c.node().symbol->keyword;
                return c.node().is(Flag::Class) ? "class" : c.node().is(Flag::Union) ? "union" : "struct";
              }),
          attribute("fields", "Field[]", "Its own data members.",
                    [](Call& c) { return childrenOfType(c, "field"); })
              .selectable("field", "field"),
          attribute("methods", "Method[]", "The methods declared in it.",
                    [](Call& c) { return childrenOfType(c, "method"); })
              .alias("functions")
              .selectable("method", "method"),
          attribute("constructors", "Constructor[]", "Its constructors.",
                    [](Call& c) { return childrenOfType(c, "constructor"); })
              .selectable("constructor", "constructor"),
          attribute("bases", "RecordJp[]", "Its direct bases, as far as the project defines them.",
                    [](Call& c) { return basesOf(c.program, c.node(), false); }),
          attribute("allBases", "RecordJp[]", "Those and theirs.",
                    [](Call& c) { return basesOf(c.program, c.node(), true); }),
          attribute("allMethods", "Method[]", "Its methods and those of its bases.", allMethodsOf),
          attribute("isAbstract", "boolean", "Whether one of those is pure and not overridden.",
                    isAbstractRecord),
          attribute("isInterface", "boolean",
                    "Whether it is abstract, and all its virtual methods but a destructor are pure.",
                    [](Call& c) {
                      if (isJava(c.node())) return c.node().is(Flag::Interface);
                      return isAbstractRecord(c) &&
                             std::ranges::all_of(allMethodsOf(c), [](const Node* method) {
                               return !method->symbol->isVirtual || method->is(Flag::Destructor) ||
                                      endsWithValue(*method, "0");
                             });
                    }),
          attribute("isImplementation", "boolean", "Whether this declaration has the members.",
                    [](Call& c) { return c.node().is(Flag::Definition); }),
          attribute("isPrototype", "boolean", "Whether it has none.",
                    [](Call& c) { return !c.node().is(Flag::Definition); }),
          attribute("implementation", "RecordJp | undefined", "The declaration with the members.",
                    [](Call& c) { return definitionOf(c.program, c.node()); }),
          action("addField", "Field", "Adds a last data member, given as code or as a name and a type.",
                 {{"nameOrCode", "string | Field"}, {"type", "Type | string", true}},
                 [](Call& c) {
                   const std::string code =
                       c.has(1) ? c.type(1)->declare(c.text(0)) : std::string(withoutSpace(c.code(0)));
                   return addMemberTo(c, code.ends_with(';') ? code : code + ';', "field");
                 }),
          action("addMethod", "Method", "Adds a last method.", {{"code", "string | FunctionJp"}},
                 [](Call& c) { return addMemberTo(c, statementsFrom(c, 0), "method"); }),
          action("insertBegin", "Joinpoint", "Inserts members first.", {{"code", "string | Joinpoint"}},
                 [](Call& c) { return insertInside(c, Side::Before, 0); }),
          action("insertEnd", "Joinpoint", "Inserts members last.", {{"code", "string | Joinpoint"}},
                 [](Call& c) { return insertInside(c, Side::After, 0); }),
      });
}

}  // namespace

void addDeclarations(Table& table) {
  addNames(table);
  addVariables(table);
  addRecords(table);
}

}  // namespace weft::model
