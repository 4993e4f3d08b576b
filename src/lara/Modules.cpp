#include "lara/Parser.h"

namespace weft::lara {
namespace {

std::string unquoted(const Token& token) {
  return std::string(token.kind == Token::Kind::String ? token.text.substr(1, token.text.size() - 2)
                                                       : token.text);
}

}  // namespace

bool Parser::moduleItem() {
  if (at("import") && !peek().is("(") && !peek().is(".")) {
    importDeclaration();
  } else if (at("export")) {
    if (isLara())
      fail(token_, "a .lara file has no 'export'", "whoever imports it sees all its declarations");
    exportDeclaration();
  } else {
    return false;
  }
  result_.isModule = !isLara();
  return true;
}

void Parser::importDeclaration() {
  const size_t begin = advance().begin;
  std::vector<ImportedName> names;
  if (isLara() && token_.isWord() && !peek().is("from") && !peek().is(",")) {
    dottedImport();
  } else {
    if (token_.kind != Token::Kind::String) {
      if (token_.isWord()) {
        const Token name = identifier("a name");
        if (at("."))
          fail(name, "only a .lara file imports by a dotted name",
               "in JavaScript, write laraImport(\"a.b.C\")");
        names.push_back({"default", std::string(name.text), locationOf(name)});
      }
      if (names.empty() || accept(",")) {
        if (accept("*")) {
          expect("as");
          names.push_back({std::string(wholeModule), std::string(identifier("a name").text), {}});
        } else {
          for (ImportedName& name : nameList()) names.push_back(std::move(name));
        }
      }
      expect("from");
    }
    moduleSpecifier(Import::Form::Module, std::move(names));
  }
  semicolon();
  replaceFrom(begin, ";");
}

void Parser::dottedImport() {
  const size_t begin = token_.begin;
  std::string name(advance().text);
  while (!name.ends_with('*') && accept("."))
    name += '.' + std::string((at("*") ? advance() : word("a name")).text);
  result_.imports.push_back(
      {Import::Form::Dotted, name, result_.map.locationOf(begin, previous_.end() - begin), {}});
}

void Parser::exportDeclaration() {
  const Token keyword = advance();
  if (at("default")) return exportDefault(keyword);
  if (atDeclaration()) {
    replace(keyword, "");
    for (const std::string& name : declaration()) result_.exports.push_back({name, name});
    return;
  }
  std::vector<ImportedName> names;
  if (accept("*")) {
    const std::string alias(accept("as") ? word("a name").text : wholeModule);
    names.push_back({std::string(wholeModule), alias, {}});
    if (!at("from")) failExpecting("'from'");
  } else {
    names = nameList();
  }
  if (accept("from"))
    moduleSpecifier(Import::Form::Reexport, std::move(names));
  else
    for (const ImportedName& name : names) result_.exports.push_back({name.alias, name.name});
  semicolon();
  replaceFrom(keyword.begin, ";");
}

void Parser::exportDefault(const Token& keyword) {
  const size_t end = advance().end();
  std::string name;
  if (atDeclaration() && !atAny({"var", "let", "const"})) {
    name = at("class") ? classDefinition() : function();
    append(";");
  } else {
    assignment();
    semicolon();
  }
  rewriter_.replace(keyword.begin, end, name.empty() ? "const __default =" : "");
  result_.exports.push_back({"default", name.empty() ? "__default" : name});
}

/// `{a, b as c}`
std::vector<ImportedName> Parser::nameList() {
  std::vector<ImportedName> names;
  const auto name = [&] { return token_.kind == Token::Kind::String ? advance() : word("a name"); };
  const Token opening = expect("{");
  while (!at("}")) {
    const Token first = name();
    names.push_back({unquoted(first), unquoted(accept("as") ? name() : first), locationOf(first)});
    if (!accept(",")) break;
  }
  expectClosing("}", opening);
  return names;
}

void Parser::moduleSpecifier(Import::Form form, std::vector<ImportedName> names) {
  if (token_.kind != Token::Kind::String) failExpecting("a module's path in quotes");
  const Token path = advance();
  result_.imports.push_back({form, unquoted(path), locationOf(path), std::move(names)});
}

}  // namespace weft::lara
