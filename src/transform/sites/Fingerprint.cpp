#include "transform/sites/Fingerprint.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <set>

#include "transform/code/Layout.h"
#include "transform/sites/Reach.h"

namespace weft {
namespace {

void appendTokens(std::string& text, const Tree& tree, Range range) {
  for (const CodeToken& token : tokensIn(tree, range)) (text += token.text) += ' ';
}

void appendCode(std::string& text, Program& program, const Node& code) {
  appendTokens(text, *code.tree, code.range);
  for (const Trivia& trivia : triviaIn(*code.tree, code.range))
    if (trivia.kind == Trivia::Kind::Pragma) text += pragmaText(*code.tree, trivia);
  if (program.isEdited(*code.tree, code.range)) text += program.textOf(code);
}

void appendDeclarations(std::string& text, const Node& scope) {
  for (const Node& child : scope.children()) {
    if (child.kind == Kind::Namespace || child.kind == Kind::Record)
      appendDeclarations(text, child);
    else if (child.kind != Kind::Function)
      appendTokens(text, *child.tree, child.range);
  }
}

}  // namespace

std::string fingerprint(Program& program, std::span<const Node* const> code, std::string_view extra) {
  std::string text(extra);
  std::set<const SourceFile*> sources;
  for (const Node* root : code) {
    std::vector<const Node*> parts = functionsReachedFrom(program, *root);
    parts.push_back(root);
    for (const Node* part : parts) {
      appendCode(text, program, *part);
      sources.insert(&program.fileOf(*part));
    }
  }
  for (SourceFile* file : program.files()) {
    if (code.empty() || !(file->isHeader() || sources.contains(file))) continue;
    appendDeclarations(text, program.tree(*file).root());
    // Macros count by what they expand to, and folders by what is found in them.
    for (const std::string& flag : file->command().flags)
      if (flag.starts_with("-O") || flag.starts_with("-m") || flag.starts_with("-f")) text += flag;
  }
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

}  // namespace weft
