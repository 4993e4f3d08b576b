// What Java's classes, methods and calls have besides the common model.
#include "model/Java.h"

#include <fmt/core.h>

#include "model/Edits.h"
#include "model/Search.h"
#include "transform/code/Insert.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"
#include "transform/java/FunctionalInterface.h"
#include "transform/java/Members.h"

namespace weft::model {
namespace {

/// A type as code names it, from its spelling, its join point or its declaration.
std::string javaTypeFrom(const Call& c, const Value& value) {
  const Call one{c.program, c.self, {&value, 1}, c.member};
  const auto* point = std::get_if<JoinPoint>(&value.held);
  if (!point || !held<NodeRef>(*point)) return one.type(0)->spelling;
  const Node& node = nodeOf(c.program, *point);
  if (node.kind != Kind::Record) one.reject(0, "a type, a class or an interface");
  return node.symbol->qualifiedName;
}

/// `keyword` and the types of one argument, which may be an array; empty if it has none.
std::string javaClauseFrom(const Call& c, std::string_view keyword, std::size_t index) {
  const auto* list = std::get_if<Value::List>(&c.value(index).held);
  std::vector<std::string> types;
  for (const Value& each : list ? *list : c.has(index) ? Value::List{c.value(index)} : Value::List())
    types.push_back(javaTypeFrom(c, each));
  return types.empty() ? "" : fmt::format(" {} {}", keyword, joinedWith(types, ", "));
}

/// One argument, which is text or an array of texts.
std::vector<std::string> textsAt(const Call& c, std::size_t index) {
  return Call{c.program, c.self, {&c.value(index), 1}, c.member}.codes(0);
}

std::string modifiersAt(const Call& c, std::size_t index) {
  const std::string all(withoutSpace(joinedWith(textsAt(c, index), " ")));
  return all.empty() ? all : all + ' ';
}

Value addJavaType(const Call& c, std::string_view keyword, const std::string& clauses) {
  const std::string given = c.text(0);
  const bool ownsFile = held<std::monostate>(c.self) != nullptr;
  const std::string name = ownsFile ? given.substr(given.rfind('.') + 1) : given;
  checkIdentifier(name);
  const Node& owner = ownsFile ? c.program.tree(java::addFileForClass(c.program, given)).root() : c.target();
  const char* modifiers = ownsFile ? "public " : owner.kind == Kind::File ? "" : "public static ";
  const Handle handle =
      insertAtEnd(c.program, owner, fmt::format("{}{} {}{} {{\n}}", modifiers, keyword, name, clauses));
  return {declaredPoint(handle, keyword, name)};
}

JoinPoint addJavaField(Call& c) {
  const std::string name = c.text(2);
  checkIdentifier(name);
  const std::string code = fmt::format("{}{} {}{};", modifiersAt(c, 0), javaTypeFrom(c, c.value(1)), name,
                                       c.has(3) ? " = " + c.code(3) : "");
  return declaredPoint(insertAtEnd(c.program, c.target(), code), "field", name);
}

JoinPoint addJavaMethod(Call& c) {
  const std::string modifiers = modifiersAt(c, 0), result = javaTypeFrom(c, c.value(1)), name = c.text(2);
  checkIdentifier(name);
  std::vector<std::string> parameters = textsAt(c, 3);
  const bool namesApart = std::holds_alternative<Value::List>(c.value(4).held);
  if (const std::vector<std::string> names = namesApart ? textsAt(c, 4) : std::vector<std::string>();
      namesApart) {
    if (names.size() != parameters.size()) c.reject(4, "as many names as there are types");
    for (std::size_t at = 0; at < names.size(); ++at) parameters[at] += ' ' + names[at];
  }
  const std::size_t bodyAt = namesApart ? 5 : 4;
  const std::string given = c.has(bodyAt) ? c.code(bodyAt) : "";
  const Node& record = c.target();
  const bool isAbstract =
      Code(modifiers).mentions({"abstract", "native"}) ||
      (record.is(Flag::Interface) && !Code(modifiers).mentions({"default", "static", "private"}));
  const std::string step = indentationStep(c.program, record);
  const Code body(given.empty() && result != "void" ? "throw new UnsupportedOperationException();" : given);
  const std::string code = fmt::format(
      "{}{} {}({}){}", modifiers, result, name, joinedWith(parameters, ", "),
      isAbstract && given.empty() ? ";" : fmt::format(" {{\n{}{}\n}}", step, body.indented(step)));
  return declaredPoint(insertAtEnd(c.program, record, code), "method", name);
}

bool descendsFrom(const Symbol& type, const std::string& name) {
  return type.qualifiedName == name || type.name == name ||
         std::ranges::any_of(type.supertypes,
                             [&](const Type* above) { return descendsFrom(*above->symbol, name); });
}

/// The receiver with what stands before its members or body parsed.
const Node& withFreshJavaHeader(const Call& c) {
  const Node& node = c.node();
  const Node* body = node.child(Role::Body);
  const Offset end = node.kind == Kind::Record ? openingOf(node).begin + 1
                     : body                    ? body->range.begin
                                               : node.range.end;
  if (c.program.isEdited(*node.tree, {node.range.begin, end})) c.program.freshTree(c.file());
  return c.node();
}

std::vector<std::string> spellingsOf(std::span<const Type* const> types) {
  std::vector<std::string> spellings;
  for (const Type* type : types) spellings.push_back(type->spelling);
  return spellings;
}

/// Its superclass, if it has one, and its interfaces.
std::pair<const Type*, std::vector<const Type*>> supertypesOf(const Call& c) {
  std::vector<const Type*> all = withFreshJavaHeader(c).symbol->supertypes;
  if (c.node().is(Flag::Interface) || all.empty()) return {nullptr, all};
  return {all.front(), {all.begin() + 1, all.end()}};
}

std::optional<std::string> javadocOf(Call& c) {
  const Node& node = c.node();
  const std::span<const Trivia> above = triviaAbove(node);
  for (auto line = above.rbegin(); line != above.rend() && line->kind == Trivia::Kind::Comment; ++line)
    if (node.tree->textOf(line->range).starts_with("/**")) return c.program.textOf(*node.tree, line->range);
  return std::nullopt;
}

std::vector<std::string> annotationsOf(Call& c) {
  const Node& node = withFreshJavaHeader(c);
  const std::vector<CodeToken> tokens = tokensIn(*node.tree, {declarationGroupOf(node).begin, node.name.end});
  std::vector<std::string> names;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at].text != "@" || tokens[at].depth > 0 || tokens[at + 1].text == "interface") continue;
    while (at + 3 < tokens.size() && tokens[at + 2].text == ".") at += 2;
    names.emplace_back(tokens[at + 1].text);
  }
  return names;
}

void addJavaAttributes(Table& table) {
  for (const std::string_view type : {"program", "file"})
    table.add(
        type,
        {attribute("isJava", "boolean", "Whether it is Java.",
                   [](Call& c) { return java::isJavaProgram(c.program); }),
         attribute("language", R"("c" | "c++" | "java")", "Of a program, that of its first source.",
                   [](Call& c) {
                     const Language language =
                         (held<SourceFile*>(c.self) ? c.file() : *c.program.files().at(0)).command().language;
                     return language == Language::Java ? "java" : language == Language::Cpp ? "c++" : "c";
                   })});
  for (const std::string_view type : {"file", "record"})
    table.add(type,
              {attribute("packageName", "string", "Its Java package; empty if it has none.", [](Call& c) {
                 return c.node().tree->package;
               }).alias("package")});
  table.add(
      "namedDecl",
      {
          attribute("modifiers", "string[]", "Java's, written or implied, such as `public` and `final`.",
                    [](Call& c) {
                      std::vector<std::string_view> words;
                      for (const CodeToken& word : tokensOf(withFreshJavaHeader(c).symbol->modifiers)) {
                        if (word.text == "sealed" && !words.empty() && words.back() == "non")
                          words.back() = "non-sealed";
                        else if (word.isWord())
                          words.push_back(word.text);
                      }
                      return words;
                    }),
          attribute("isFinal", "boolean", "Whether they hold `final`.",
                    [](Call& c) { return java::hasModifier(withFreshJavaHeader(c), "final"); }),
          attribute("annotations", "string[]", "The simple names of its Java annotations.", annotationsOf),
          attribute("javadoc", "string | undefined", "The comment above it that starts with two stars.",
                    javadocOf),
      });
  table.add("record",
            {
                attribute("superClass", "string | undefined", "What a Java class extends.",
                          [](Call& c) {
                            const Type* base = supertypesOf(c).first;
                            return base ? std::optional(base->spelling) : std::nullopt;
                          }),
                attribute("interfaces", "string[]", "What it implements, or as an interface extends.",
                          [](Call& c) { return spellingsOf(supertypesOf(c).second); }),
                attribute("isAnonymous", "boolean", "Whether it has no name.",
                          [](Call& c) { return c.node().text.empty(); }),
                query("isSubtypeOf", "boolean", "Whether it is that Java type or descends from it.",
                      {{"type", "string | RecordJp"}},
                      [](Call& c) {
                        const std::string name = javaTypeFrom(c, c.value(0));
                        return name == "Object" || name == "java.lang.Object" ||
                               descendsFrom(*withFreshJavaHeader(c).symbol, name);
                      }),
            });
  table.add("function", {attribute("exceptions", "string[]", "What follows `throws`.", [](Call& c) {
              return spellingsOf(withFreshJavaHeader(c).type->thrown);
            })});
  table.add("method",
            {attribute("overrides", "boolean", "Whether it overrides or implements another Java method.",
                       [](Call& c) { return c.node().symbol->keyword == "override"; })});
  for (const std::string_view type : {"method", "field", "call"})
    table.add(type,
              {attribute("declarator", "string | undefined",
                         "The qualified name of the class that declares it, or the callee.", [](Call& c) {
                           const Symbol* symbol = c.node().symbol;
                           return symbol && symbol->isMember && symbol->owner
                                      ? std::optional(symbol->owner->qualifiedName)
                                      : std::nullopt;
                         })});
  for (const std::string_view type : {"initializerBlock", "synchronizedStmt"})
    table.add(type, {attribute("body", "Body", "Its block.", [](Call& c) {
                       return partAt(c, Role::Body);
                     }).selectable("body")});
  table.add("initializerBlock", {attribute("isStatic", "boolean", "Whether it runs once, for the class.",
                                           [](Call& c) { return c.node().is(Flag::Static); })});
  table.add("try", {attribute("finally", "Body | undefined", "Java's last block.", [](Call& c) {
                      return partAt(c, Role::Finally);
                    }).selectable("body")});
  table.add("newExpr", {
                           attribute("name", "string", "The class of a new Java object.",
                                     [](Call& c) { return c.node().text; }),
                           attribute("args", "Expression[]", "The arguments of its constructor.",
                                     [](Call& c) { return partsAt(c, Role::Argument); }),
                       });
  table.add("methodRef", {attribute("name", "string", "What follows `::`.", [](Call& c) {
              const Node* method = c.node().child(Role::Callee);
              return method ? method->text : "new";
            })});
}

void addJavaActions(Table& table) {
  const std::string_view types = "string | RecordJp | (string | RecordJp)[]", words = "string | string[]";
  const Parameter name{"name", "string"};
  for (const std::string_view owner : {"program", "file", "record"})
    table.add(
        owner,
        {
            action("newClass", "Class",
                   "Adds an empty Java class: to the program in a file of its own, under a qualified name.",
                   {name, {"superClass", "string | RecordJp", true}, {"interfaces", types, true}},
                   [](Call& c) {
                     return addJavaType(c, "class",
                                        javaClauseFrom(c, "extends", 1) + javaClauseFrom(c, "implements", 2));
                   }),
            action("newInterface", "InterfaceJp", "The same for an interface.",
                   {name, {"interfaces", types, true}},
                   [](Call& c) { return addJavaType(c, "interface", javaClauseFrom(c, "extends", 1)); }),
        });
  table.add("file", {action("addImport", "void", "Imports `a.B` or `static a.B.c`, unless it does.", {name},
                            [](Call& c) { java::addImport(c.program, c.file(), c.text(0)); })});
  table.add(
      "record",
      {
          action("newField", "Field", "Adds a last Java field.",
                 {{"modifiers", words},
                  {"type", "string | Type | RecordJp"},
                  name,
                  {"value", "string | Expression", true}},
                 addJavaField),
          action(
              "newMethod", "Method",
              "Adds a last Java method. `params` are declarations, or types that an array of names follows.",
              {{"modifiers", words},
               {"returnType", "string | Type | RecordJp"},
               name,
               {"params", words, true},
               {"codeOrNames", words, true},
               {"code", "string", true}},
              addJavaMethod),
          action("addInterface", "void", "Has a Java class implement it, or an interface extend it.",
                 {{"type", "string | RecordJp"}},
                 [](Call& c) {
                   const std::string interface = javaTypeFrom(c, c.value(0));
                   java::addInterface(c.program, c.handle(), interface);
                 })
              .alias("addImplement"),
      });
  table.add("method",
            {action("extractInterface", "InterfaceJp",
                    "Declares a functional interface with its signature: beside it, or under a qualified "
                    "name in a new file. That of an instance method takes the object first.",
                    {name}, [](Call& c) {
                      withFreshJavaHeader(c);
                      const std::string given = c.text(0);
                      return declaredPoint(java::extractInterface(c.program, c.handle(), given), "interface",
                                           given.substr(given.rfind('.') + 1));
                    })});
  table.add("call",
            {action("extractToField", "Field | undefined",
                    "Calls through a static field that starts as the callee. Its type is that functional "
                    "interface, or a new one. Returns the field if it is new.",
                    {{"name", "string", true}, {"type", "string | RecordJp", true}}, callThroughJavaField)});
}

}  // namespace

Value callThroughJavaField(Call& c) {
  const std::string interface = c.has(1) ? javaTypeFrom(c, c.value(1)) : "";
  const std::string name =
      c.has(0) ? c.text(0) : c.program.freshName(currentName(c.program, c.self) + "Field");
  if (c.program.isEdited(*c.node().tree, c.node().name)) c.program.freshTree(c.file());
  const Handle field = java::callThroughField(c.program, c.handle(), name, interface);
  return field ? Value{declaredPoint(field, "field", name)} : Value{};
}

void addJava(Table& table) {
  addJavaAttributes(table);
  addJavaActions(table);
  addSearches(table, "file", {"interface", "initializerBlock"});
  addSearches(table, "scope", {"synchronizedStmt", "assertStmt", "yieldStmt"});
  for (const std::string_view owner : {"file", "statement"})
    addSearches(table, owner, {"switchExpr", "instanceOfExpr", "methodRef"});
  table.addSelect("record", "function", "method", [](Call& c) { return childrenOfType(c, "method"); });
  table.addSelect("record", "enumerator", "enumeratorDecl",
                  [](Call& c) { return childrenOfType(c, "enumeratorDecl"); });
}

}  // namespace weft::model
