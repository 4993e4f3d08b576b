#include "script/System.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "base/Files.h"
#include "base/Process.h"

namespace weft::script {
namespace {

void appendToFile(const std::string& path, const std::string& bytes) {
  if (!std::filesystem::exists(path)) return writeFile(path, bytes);
  std::ofstream out(path, std::ios::binary | std::ios::app);
  if (!(out << bytes << std::flush))
    throw Error(fmt::format("can't write '{}': {}", path, std::strerror(errno)));
}

Js runForScript(Engine& engine, Js request) {
  Process process{.arguments = request.get("arguments").toStrings(),
                  .directory = request.get("directory").toString(),
                  .input = "",
                  .output = Process::Output::Captured,
                  .timeoutSeconds = request.get("timeoutSeconds").toNumber()};
  const Js environment = request.get("environment");
  for (const std::string& name : environment.keys())
    process.environment[name] = environment.get(name).toString();
  if (!request.get("input").isNothing()) process.input = request.get("input").toString();
  const auto start = std::chrono::steady_clock::now();
  const ProcessResult result = runProcess(process);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  const Js answer = engine.object();
  answer.set("seconds", engine.number(taken.count()));
  answer.set("status", engine.number(result.status));
  answer.set("timedOut", engine.boolean(result.timedOut));
  answer.set("output", engine.string(result.output));
  answer.set("errors", engine.string(result.errors));
  return answer;
}

}  // namespace

void addSystemFunctions(Engine& engine, Js native) {
  namespace fs = std::filesystem;
  /// `verb` says what failed, if the system refuses.
  const auto add = [&](std::string_view name, std::string_view verb,
                       std::function<Js(const std::string&, Js)> body) {
    native.set(name, engine.function([verb, body = std::move(body)](const Arguments& arguments) {
      const std::string path = arguments[0].toString();
      try {
        return body(path, arguments[1]);
      } catch (const fs::filesystem_error& error) {
        throw Error(fmt::format("can't {} '{}': {}", verb, path, error.code().message()));
      }
    }));
  };
  add("readFile", "read", [&](const std::string& path, Js) { return engine.string(readFile(path)); });
  add("writeFile", "write",
      [&](const std::string& path, Js text) { return writeFile(path, text.toString()), engine.undefined(); });
  add("appendFile", "write", [&](const std::string& path, Js text) {
    return appendToFile(path, text.toString()), engine.undefined();
  });
  add("makeFolder", "make",
      [&](const std::string& path, Js) { return engine.boolean(fs::create_directories(path)); });
  add("remove", "delete",
      [&](const std::string& path, Js) { return engine.boolean(fs::remove_all(path) > 0); });
  add("absolutePath", "find", [&](const std::string& path, Js) {
    return engine.string(fs::weakly_canonical(fs::absolute(path)).string());
  });
  add("isFile", "find",
      [&](const std::string& path, Js) { return engine.boolean(fs::is_regular_file(path)); });
  add("isFolder", "find",
      [&](const std::string& path, Js) { return engine.boolean(fs::is_directory(path)); });
  add("listFolder", "list", [&](const std::string& path, Js recursive) {
    std::vector<std::string> paths;
    const bool descends = recursive.toBool();
    for (fs::recursive_directory_iterator entry(path); entry != fs::end(entry); ++entry) {
      paths.push_back(entry->path());
      if (!descends) entry.disable_recursion_pending();
    }
    std::ranges::sort(paths);
    return engine.strings(paths);
  });
  add("temporaryFolder", "find",
      [&](const std::string&, Js) { return engine.string(fs::temp_directory_path().string()); });
  native.set("runProcess",
             engine.function([&](const Arguments& arguments) { return runForScript(engine, arguments[0]); }));
}

}  // namespace weft::script
