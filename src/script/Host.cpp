#include "script/Host.h"

#include <filesystem>

#include "base/Spelling.h"
#include "script/Diagnostics.h"
#include "script/System.h"
#include "script/Trials.h"

namespace weft::script {
namespace {

std::vector<std::string> foldersOf(const StrategyOptions& options) {
  std::vector<std::string> folders = {std::filesystem::path(options.path).parent_path()};
  folders.insert(folders.end(), options.includeFolders.begin(), options.includeFolders.end());
  return folders;
}

}  // namespace

Host::Host(const std::function<Program&()>& parse, const StrategyOptions& options)
    : options_(options),
      program_(std::async(std::launch::async, parse)),
      native_(engine_.object().keep()),
      loader_(engine_, foldersOf(options), native_),
      bindings_(engine_, program_, native_, [this] { return here(); }),
      fallback_{options.path} {
  addFunctions();
  addSystemFunctions(engine_, native_);
  addTrialFunctions(engine_, native_, program_, options_);
  try {
    language_ = loader_.load(loader_.resolver().libraryFile("core/Language.js")).exports;
  } catch (const Thrown& thrown) {
    throw Error("can't load weft's library: " + thrown.value.toString(), "install weft again");
  }
  bindings_.connect(language_.get("wrap"), language_.get("wrapAll"));
  engine_.convertErrorsWith([this](const Error& error) {
    const bool isRefusal = dynamic_cast<const Refusal*>(&error) != nullptr;
    return language_.get("errorOf").call(
        {scriptDiagnostic(engine_, error.diagnostic()), engine_.boolean(isRefusal)});
  });
  engine_.onUnhandledRejection(engine_.function([this](const Arguments& arguments) {
    if (!rejection_) rejection_ = arguments[1].keep();
    return engine_.undefined();
  }));
}

void Host::addFunctions() {
  const Js settings = engine_.object();
  for (const auto& [name, value] : options_.settings) settings.set(name, engine_.string(value));
  native_.set("settings", settings);
  native_.set("outputFolder", engine_.string(options_.outputFolder));
  native_.set("warnsAboutEmptySelects", engine_.boolean(options_.warnAboutEmptySelects));

  const auto add = [&](std::string_view name, Engine::Function body) {
    native_.set(name, engine_.function(std::move(body)));
  };
  add("here", [this](const Arguments&) { return scriptLocation(engine_, here()); });
  add("userFrames", [this](const Arguments& arguments) {
    const Js frames = engine_.array();
    size_t count = 0;
    for (const Location& frame : loader_.userFrames(arguments[0].toString(), arguments[1].toIndex()))
      frames.put(count++, scriptLocation(engine_, frame));
    return frames;
  });
  add("print", [this](const Arguments& arguments) {
    const std::string text = arguments[0].toString();
    std::FILE* stream = arguments[1].toBool() ? stderr : options_.output;
    if (stream == stderr) std::fflush(options_.output);
    std::fwrite(text.data(), 1, text.size(), stream);
    return engine_.undefined();
  });
  add("warn", [this](const Arguments& arguments) {
    Diagnostic warning = diagnosticFrom(arguments[0]);
    warning.severity = Severity::Warning;
    std::fflush(options_.output);
    print(warning);
    return engine_.undefined();
  });
  add("didYouMean", [this](const Arguments& arguments) {
    return engine_.string(didYouMean(arguments[0].toString(), arguments[1].toStrings()));
  });
  add("libraryNames",
      [this](const Arguments&) { return engine_.strings(loader_.resolver().libraryNames()); });
  add("importDotted", [this](const Arguments& arguments) {
    loader_.importDotted(arguments[0].toString(), here().file);
    return engine_.undefined();
  });
  add("loadLibrary", [this](const Arguments& arguments) {
    const std::string path = arguments[0].toString();
    return loader_.load(path.starts_with('/') ? path : loader_.resolver().libraryFile(path)).exports;
  });
  add("atEnd", [this](const Arguments& arguments) {
    endSteps_.emplace_back(arguments[0].keep(), here());
    return engine_.undefined();
  });
}

Location Host::here() {
  const std::vector<Location> frames = loader_.userFrames(engine_.stackTrace(), 1);
  return frames.empty() ? fallback_ : frames.front();
}

void Host::guard(const std::function<void()>& step) {
  try {
    step();
    if (rejection_) throw Thrown{*rejection_};
    engine_.rethrowFault();
    std::fflush(options_.output);
  } catch (const Thrown& thrown) {
    std::fflush(options_.output);
    engine_.rethrowFault();
    const Js description = language_.get("describeFailure").call({thrown.value});
    Diagnostic diagnostic = diagnosticFrom(description);
    if (description.get("isUsage").toBool())
      throw UsageError(std::move(diagnostic.message), std::move(diagnostic.help));
    if (diagnostic.location.file.empty()) diagnostic.location = fallback_;
    throw Error(std::move(diagnostic));
  }
}

void Host::finish() {
  // A step may add others.
  for (size_t done = 0; done < endSteps_.size(); ++done) {  // NOLINT(modernize-loop-convert)
    const Js step = endSteps_[done].first;
    fallback_ = endSteps_[done].second;
    guard([&] { step.call({}); });
  }
}

}  // namespace weft::script
