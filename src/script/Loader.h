#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lara/Translate.h"
#include "script/Engine.h"
#include "script/Resolver.h"

namespace weft::script {

/// One file of a strategy or of the library, loaded once.
struct Module {
  /// As messages name it.
  std::string path;
  lara::Translation translation;
  /// How many UTF-16 units of linking code the engine sees before the translation, on its first line.
  size_t prologue = 0;
  /// An object of getters. A file that is no ES module exports nothing: its declarations are global.
  Js exports;
  /// The exports that may change.
  std::vector<std::string> variables;
};

/// Translates, links and runs files. JavaScriptCore's public API has no modules, so each becomes a function.
class Loader {
public:
  /// `native` is what "weft:native" gives the library.
  Loader(Engine& engine, std::vector<std::string> folders, Js native);

  const Module& load(const std::string& path);
  /// Runs LARA that is in no file.
  const Module& loadText(const std::string& name, std::string_view text);
  /// Loads `a.b.C` and makes what it declares or exports global.
  void importDotted(const std::string& name, const std::string& importer);
  const Resolver& resolver() const { return resolver_; }

  /// The places in the user's files among the frames of a stack trace, innermost first.
  std::vector<Location> userFrames(std::string_view stackTrace, size_t most) const;
  /// In the order of loading.
  std::vector<const Module*> userModules() const;

private:
  Module& run(const std::string& key, const std::string& path, std::string_view text, lara::Dialect dialect);
  const Module& dependency(const std::string& specifier, const std::string& importer);
  /// Null for a dotted import.
  const Module* satisfy(const lara::Import& import, const std::string& importer);
  void runScript(Module& module, const std::vector<const Module*>& dependencies);
  void runModule(Module& module, const std::vector<const Module*>& dependencies);
  Js evaluate(Module& module, const std::string& prologue, std::string_view epilogue);
  Js moduleObject(const Module& module);

  Engine& engine_;
  Resolver resolver_;
  Module native_;
  Module classes_;
  std::vector<std::unique_ptr<Module>> modules_;
  /// By real path, once they have run.
  std::map<std::string, const Module*> loaded_;
  /// The real and the shown paths of the files now being loaded, outermost first.
  std::vector<std::pair<std::string, std::string>> loading_;
};

}  // namespace weft::script
