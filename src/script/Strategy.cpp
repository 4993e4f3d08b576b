#include "script/Strategy.h"

#include <algorithm>

#include "program/Program.h"
#include "script/Diagnostics.h"
#include "script/Host.h"
#include "tree/KernelSource.h"

namespace weft::script {
namespace {

StrategyCounts countsFrom(Js counts) {
  const auto count = [&](std::string_view name) {
    return static_cast<std::uint64_t>(counts.get(name).toNumber());
  };
  return {count("aspects"), count("selects"), count("applies"), count("actions"),
          count("visited"), count("matched"), count("advised")};
}

/// Makes a place in the aspect that holds a query's chain a message about the chain alone.
void pointIntoChain(Diagnostic& diagnostic, const std::string& chain) {
  const Location place = std::exchange(diagnostic.location, {});
  diagnostic.notes.clear();
  if (place.line > 2 && chain.find('\n') == std::string::npos)
    diagnostic = {.message = "this chain is incomplete"};
  const size_t before = place.line == 2 && place.column > 0 ? place.column - 1 : chain.size();
  diagnostic.message += '\n' + chain + '\n' + std::string(before, ' ') + '^';
  if (place.line == 2 && place.length > 1) diagnostic.message += std::string(place.length - 1, '~');
}

}  // namespace

StrategyResult runStrategy(const std::function<Program&()>& parse, const StrategyOptions& options) {
  Host host(parse, options);
  Engine& engine = host.engine();
  const Js inputs = engine.object();
  for (const auto& [name, value] : options.arguments) inputs.set(name, engine.string(value));
  if (!options.path.empty()) {
    const Module* strategy = nullptr;
    try {
      host.guard([&] {
        host.language().get("setArguments").call({inputs});
        strategy = &host.loader().load(options.path);
      });
    } catch (const Error&) {
      // A source that doesn't compile may be the cause.
      host.awaitProgram();
      throw;
    }
    host.awaitProgram();
    host.guard([&] {
      if (std::ranges::any_of(host.program().files(), isKernelSource, &SourceFile::path))
        host.loader().load(host.loader().resolver().libraryFile("weft/opencl/NamedSources.js"));
      host.language()
          .get("runEntry")
          .call({engine.string(options.entryAspect), engine.strings(strategy->translation.aspects)});
    });
  }
  host.awaitProgram();
  if (!options.lastModule.empty())
    host.guard([&] { host.loader().load(host.loader().resolver().libraryFile(options.lastModule)); });
  host.finish();

  StrategyResult result;
  host.guard([&] { result.counts = countsFrom(host.language().get("conclude").call({})); });
  for (const Module* module : host.loader().userModules()) {
    result.files.push_back(module->path);
    result.counts.lines += module->translation.lines;
  }
  return result;
}

std::vector<Match> runQuery(Program& program, const std::string& chain) {
  const StrategyOptions options;
  Host host([&]() -> Program& { return program; }, options);
  std::vector<Match> matches;
  try {
    host.guard([&] {
      host.loader().loadText("query", "aspectdef __Query output found = [] end select\n" + chain +
                                          "\nend apply found.push(__apply1.target); end end");
      const Js found = host.language().get("runQuery").call({host.engine().global().get("__Query")});
      for (size_t index = 0, count = found.length(); index < count; ++index)
        matches.push_back(
            {locationFrom(found.at(index).get("location")), found.at(index).get("summary").toString()});
    });
  } catch (Error& error) {
    if (error.diagnostic().location.file == "query") pointIntoChain(error.diagnostic(), chain);
    throw;
  }
  return matches;
}

}  // namespace weft::script
