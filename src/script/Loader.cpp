#include "script/Loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/Files.h"
#include "base/Spelling.h"
#include "script/Utf16.h"

namespace weft::script {
namespace {

using ImportForm = lara::Import::Form;

/// Each import that is being loaded holds a part of the stack.
constexpr size_t deepestImports = 200;

std::string getter(const std::string& name, const std::string& value) {
  return fmt::format("get {}() {{ return {}; }}, ", lara::stringLiteral(name), value);
}

void checkExports(const lara::Import& import, const Module& from) {
  if (import.names.empty()) return;
  const std::vector<std::string> exported = from.exports.keys();
  for (const lara::ImportedName& each : import.names) {
    if (each.name == lara::wholeModule || std::ranges::count(exported, each.name) > 0) continue;
    std::string help = didYouMean(each.name, exported);
    if (!from.translation.isModule)
      help = fmt::format("it is no ES module: after 'import {};' its declarations are global",
                         lara::stringLiteral(import.specifier));
    else if (each.name == "default" && std::ranges::count(exported, each.alias) > 0)
      help = fmt::format("write 'import {{{}}}'", each.alias);
    else if (help.empty() && std::ranges::count(exported, "default") > 0)
      help = fmt::format("for its default export, write 'import {}' without braces", each.alias);
    throw Error(each.location, fmt::format("'{}' has no export '{}'", import.specifier, each.name), help);
  }
}

/// The code that binds a module's imports and exports.
struct Linkage {
  std::string constants;
  /// Imported variables are getters in a `with`, which keeps them current.
  std::string liveImports;
  std::string exports;
  std::vector<std::string> variables;

  void addExport(const std::string& name, const std::string& value, bool isVariable) {
    exports += getter(name, value);
    if (isVariable) variables.push_back(name);
  }

  void addImport(const lara::Import& import, const Module& from, size_t index) {
    const auto bind = [&](const std::string& name, const std::string& alias) {
      const std::string value = name == lara::wholeModule ? fmt::format("__module.imports[{}]", index)
                                                          : fmt::format("__module.imports[{}][{}]", index,
                                                                        lara::stringLiteral(name));
      const bool isVariable = std::ranges::count(from.variables, name) > 0;
      if (import.form == ImportForm::Reexport)
        addExport(alias, value, isVariable);
      else if (isVariable)
        liveImports += getter(alias, value);
      else
        constants += fmt::format("const {} = {}; ", alias, value);
    };
    for (const lara::ImportedName& each : import.names) {
      if (each.alias != lara::wholeModule) {
        bind(each.name, each.alias);
        continue;
      }
      for (const std::string& name : from.exports.keys())
        if (name != "default") bind(name, name);
    }
  }
};

/// The engine would take a relative path with a colon for a URL, and change it.
std::string nameInStackTraces(const std::string& path) {
  return path.starts_with('/') || path.find(':') == std::string::npos ? path : "./" + path;
}

/// Reads `:number` off the end of `text`.
unsigned takeLastNumber(std::string_view& text) {
  const size_t colon = text.rfind(':');
  unsigned number = 0;
  if (colon == std::string_view::npos) return 0;
  std::from_chars(text.data() + colon + 1, text.data() + text.size(), number);
  text = text.substr(0, colon);
  return number;
}

/// The engine counts columns in UTF-16 units of the text that it was given.
Location originOf(const Module& module, unsigned line, unsigned column) {
  const std::string_view code = module.translation.code;
  const size_t begin = module.translation.map.translatedLineStart(line);
  const size_t before = line == 1 ? module.prologue : 0;
  const size_t units = column > before ? column - 1 - before : 0;
  // No character takes more than three bytes a unit.
  const std::u16string start = toUtf16(code.substr(begin, 3 * units));
  return module.translation.map.originOf(begin + toBytes(std::u16string_view(start).substr(0, units)).size());
}

}  // namespace

Loader::Loader(Engine& engine, std::vector<std::string> folders, Js native)
    : engine_(engine), resolver_(std::move(folders)) {
  native_.exports = engine.object().keep();
  native_.exports.set("default", native);
}

const Module& Loader::load(const std::string& path) {
  std::error_code missing;
  const std::string key =
      resolver_.isInLibrary(path) ? path : std::filesystem::canonical(path, missing).string();
  if (const auto known = loaded_.find(key); known != loaded_.end()) return *known->second;
  const auto repeated = std::ranges::find(loading_, key, &std::pair<std::string, std::string>::first);
  if (repeated != loading_.end()) {
    std::string cycle;
    for (auto each = repeated; each != loading_.end(); ++each) cycle += each->second + " -> ";
    throw Error(fmt::format("import cycle: {}{}", cycle, repeated->second),
                "move what they share to a file that each imports");
  }
  if (loading_.size() == deepestImports)
    throw Error(fmt::format("imports are nested deeper than the limit of {} files", deepestImports));
  return run(key, path, readFile(path), lara::dialectOf(path).value_or(lara::Dialect::Lara));
}

const Module& Loader::loadText(const std::string& name, std::string_view text) {
  return run(name, name, text, lara::Dialect::Lara);
}

Module& Loader::run(const std::string& key, const std::string& path, std::string_view text,
                    lara::Dialect dialect) {
  Module& module =
      *modules_.emplace_back(std::make_unique<Module>(Module{path, lara::translate(path, text, dialect)}));
  module.translation.isModule |= path.ends_with(".mjs");
  module.exports = engine_.object().keep();
  loading_.emplace_back(key, path);
  try {
    if (module.translation.awaits && loading_.size() > 1)
      throw Error(
          fmt::format("'{}' uses 'await' outside functions, which only the strategy's own file may", path));
    std::vector<const Module*> dependencies;
    dependencies.reserve(module.translation.imports.size());
    for (const lara::Import& import : module.translation.imports)
      dependencies.push_back(satisfy(import, path));
    module.translation.isModule ? runModule(module, dependencies) : runScript(module, dependencies);
  } catch (...) {
    loading_.pop_back();
    throw;
  }
  loading_.pop_back();
  loaded_[key] = &module;
  return module;
}

const Module& Loader::dependency(const std::string& specifier, const std::string& importer) {
  if (specifier == "weft:native" && resolver_.isInLibrary(importer)) return native_;
  if (specifier == "weft:classes" && resolver_.isInLibrary(importer)) {
    classes_.exports = native_.exports.get("default").get("classes").keep();
    return classes_;
  }
  return load(resolver_.findModule(specifier, importer));
}

const Module* Loader::satisfy(const lara::Import& import, const std::string& importer) {
  try {
    if (import.form == ImportForm::Dotted) return importDotted(import.specifier, importer), nullptr;
    const Module& module = dependency(import.specifier, importer);
    checkExports(import, module);
    return &module;
  } catch (Error& error) {
    if (error.diagnostic().location.file.empty()) error.diagnostic().location = import.location;
    throw;
  }
}

void Loader::importDotted(const std::string& name, const std::string& importer) {
  const Js global = engine_.global();
  std::string package = name.substr(0, name.rfind('.') + 1);
  std::ranges::replace(package, '.', '$');
  for (const std::string& path : resolver_.findDotted(name, importer)) {
    const Module& module = load(path);
    const std::string stem = std::filesystem::path(path).stem();
    for (const std::string& exported : module.exports.keys())
      global.set(exported == "default" ? stem : exported, module.exports.get(exported));
    for (const std::string& aspect : module.translation.aspects)
      global.set(fmt::format("{}{}${}", package, stem, aspect), global.get(aspect));
  }
}

void Loader::runScript(Module& module, const std::vector<const Module*>& dependencies) {
  for (size_t index = 0; index < dependencies.size(); ++index)
    for (const lara::ImportedName& each : module.translation.imports[index].names) {
      const Js exports = dependencies[index]->exports;
      engine_.global().set(each.alias, each.name == lara::wholeModule ? exports : exports.get(each.name));
    }
  evaluate(module, "", "");
}

void Loader::runModule(Module& module, const std::vector<const Module*>& dependencies) {
  const Js self = moduleObject(module);
  const Js imports = engine_.array();
  self.set("imports", imports);
  Linkage linkage;
  for (size_t index = 0; index < dependencies.size(); ++index) {
    imports.put(index, dependencies[index]->exports);
    linkage.addImport(module.translation.imports[index], *dependencies[index], index);
  }
  for (const lara::Export& each : module.translation.exports)
    linkage.addExport(each.name, each.variable, each.isMutable);
  module.variables = std::move(linkage.variables);

  const std::string scope =
      linkage.liveImports.empty() ? "" : "with ({__proto__: null, " + linkage.liveImports + "}) ";
  const std::string prologue = fmt::format(
      "(function (__module) {{ {}return ({}function () {{ 'use strict'; {}__module.exports = {{__proto__: "
      "null, {}}}; ",
      scope, module.translation.awaits ? "async " : "", linkage.constants, linkage.exports);
  evaluate(module, prologue, "\n})(); })").call({self});
  module.exports = self.get("exports").keep();
}

Js Loader::moduleObject(const Module& module) {
  const Js meta = engine_.object();
  const std::filesystem::path path = std::filesystem::absolute(module.path).lexically_normal();
  meta.set("url", engine_.string("file://" + path.string()));
  meta.set("filename", engine_.string(path.string()));
  meta.set("dirname", engine_.string(path.parent_path().string()));
  const Js self = engine_.object();
  self.set("meta", meta);
  self.set("require", engine_.function([this, &module](const Arguments& arguments) {
    return dependency(arguments[0].toString(), module.path).exports;
  }));
  return self;
}

Js Loader::evaluate(Module& module, const std::string& prologue, std::string_view epilogue) {
  std::u16string code = toUtf16(prologue);
  module.prologue = code.size();
  code += toUtf16(module.translation.code) + toUtf16(epilogue);
  try {
    return engine_.evaluate(code, nameInStackTraces(module.path));
  } catch (const Thrown&) {
    if (const auto mistake = engine_.checkSyntax(code))
      throw Error(Location{module.path, mistake->line}, mistake->message);
    throw;
  }
}

std::vector<Location> Loader::userFrames(std::string_view stackTrace, size_t most) const {
  std::vector<Location> frames;
  while (!stackTrace.empty() && frames.size() < most) {
    std::string_view frame = stackTrace.substr(0, stackTrace.find('\n'));
    stackTrace.remove_prefix(std::min(frame.size() + 1, stackTrace.size()));
    const unsigned column = takeLastNumber(frame);
    const unsigned line = takeLastNumber(frame);
    frame.remove_prefix(frame.find('@') + 1);
    if (line == 0 || resolver_.isInLibrary(frame)) continue;
    for (const auto& module : modules_) {
      if (resolver_.isInLibrary(module->path) || nameInStackTraces(module->path) != frame) continue;
      Location location = originOf(*module, line, column);
      const auto isSameLine = [&](const Location& other) {
        return other.line == location.line && other.file == location.file;
      };
      if (std::ranges::none_of(frames, isSameLine)) frames.push_back(std::move(location));
      break;
    }
  }
  return frames;
}

std::vector<const Module*> Loader::userModules() const {
  std::vector<const Module*> found;
  for (const auto& module : modules_)
    if (!resolver_.isInLibrary(module->path)) found.push_back(module.get());
  return found;
}

}  // namespace weft::script
