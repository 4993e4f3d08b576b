#pragma once

#include <gtest/gtest.h>

#include "base/Files.h"
#include "frontend/clang/ClangFrontend.h"
#include "support/Project.h"
#include "support/TreeText.h"

namespace weft {

/// Parses text, and checks every tree that comes of it.
class Parsed : public testing::Test {
protected:
  ParseRequest requestFor(const std::string& name, std::vector<std::string> flags = {}) const {
    ParseRequest request{
        project.command(name, std::move(flags)), {}, [](const std::string&) { return true; }};
    request.command.compiler = compiler;
    return request;
  }

  const Tree& parse(const std::string& name, std::string_view text, std::vector<std::string> flags = {}) {
    project.write(name, text);
    return parse(requestFor(name, std::move(flags)));
  }

  const Tree& parse(const ParseRequest& request) {
    result = makeClangFrontend()->parse(request);
    if (!result.errors.empty()) throw std::runtime_error(result.errors.front().text);
    if (request.overlays.empty())
      for (const auto& one : result.trees) EXPECT_EQ(test::findFault(*one, readFile(one->path)), "");
    return tree();
  }

  const Tree& tree() const { return *result.trees.front(); }
  const Node& find(Kind kind, std::string_view start = {}, unsigned skipped = 0) const {
    return test::find(tree(), kind, start, skipped);
  }
  std::string textOf(Kind kind, std::string_view start = {}) const {
    return std::string(tree().textOf(find(kind, start).range));
  }
  /// The texts of all nodes of a kind, with a bar between them.
  std::string all(Kind kind) const {
    std::string texts;
    for (const Node& node : tree().nodes)
      if (node.kind == kind) texts.append(texts.empty() ? "" : "|").append(tree().textOf(node.range));
    return texts;
  }

  test::Project project;
  std::vector<std::string> compiler;
  ParseResult result;
};

}  // namespace weft
