#pragma once

#include "script/Bindings.h"
#include "script/Engine.h"
#include "script/Loader.h"
#include "script/Strategy.h"

namespace weft::script {

/// An engine with the join point classes and LARA's run-time support (library/core) loaded.
class Host {
public:
  Host(const std::function<Program&()>& parse, const StrategyOptions& options);

  /// Throws what `parse` did.
  void awaitProgram() const { program_.get(); }
  Program& program() const { return program_.get(); }

  /// Runs `step`, and turns what the script throws into an Error at the strategy's line.
  void guard(const std::function<void()>& step);
  /// Runs what the library asked to run at the end, and reports errors in async functions.
  void finish();

  Engine& engine() { return engine_; }
  Loader& loader() { return loader_; }
  /// The exports of library/core/Language.js.
  Js language() const { return language_; }

private:
  void addFunctions();
  /// The innermost of the user's lines that is running.
  Location here();

  const StrategyOptions& options_;
  Engine engine_;
  /// Started after the engine, which changes the environment for a moment.
  std::shared_future<Program&> program_;
  Js native_;
  Loader loader_;
  Bindings bindings_;
  Js language_;
  /// Stands in when none of the user's code is running.
  Location fallback_;
  std::vector<std::pair<Js, Location>> endSteps_;
  std::optional<Js> rejection_;
};

}  // namespace weft::script
