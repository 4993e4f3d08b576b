#include "driver/CompilationDatabase.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/Diagnostic.h"
#include "base/Files.h"
#include "driver/Paths.h"

namespace weft {
namespace {

/// The library's message without its "[json.exception...] parse error at ...: " in front.
std::string jsonReason(const nlohmann::json::exception& error, std::string_view after) {
  const std::string message = error.what();
  return message.substr(message.find(after) + after.size());
}

nlohmann::json parseDatabase(const std::string& path) {
  if (!modificationTime(path))
    throw Error(
        fmt::format("there is no '{}'", path),
        "CMake writes it when given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and 'bear -- make' does for Make");
  const std::string bytes = readFile(path);
  try {
    return nlohmann::json::parse(bytes);
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view before = std::string_view(bytes).substr(0, error.byte - 1);
    throw Error(Location{path, static_cast<unsigned>(std::ranges::count(before, '\n') + 1),
                         static_cast<unsigned>(before.size() - before.rfind('\n'))},
                jsonReason(error, ": "));
  }
}

std::optional<BuildUnit> unitOfEntry(const nlohmann::json& entry, const std::string& databaseFolder) {
  const std::string directory = realPath(entry.at("directory"), databaseFolder);
  const std::string path = realPath(entry.at("file"), directory);
  CompilerCall call(entry.contains("arguments") ? entry.at("arguments").get<std::vector<std::string>>()
                                                : splitCommand(entry.at("command").get<std::string>()),
                    directory);
  for (std::string& program : call.compiler)
    if (program.find('/') != std::string::npos && !program.starts_with('/'))
      program.insert(0, directory + '/');
  for (const CompilerArgument& argument : call.arguments.all()) {
    if (argument.words.size() > 1 || argument.word().starts_with('-') ||
        realPath(argument.word(), directory) != path)
      continue;
    const bool isAssembly = path.ends_with(".s") || path.ends_with(".S");
    if (argument.role != ArgumentRole::Source && !isAssembly) return std::nullopt;
    return unitFor(argument, call, directory);
  }
  throw Error(fmt::format("its command doesn't name its file '{}'", path));
}

}  // namespace

std::vector<BuildUnit> readCompilationDatabase(const std::string& place) {
  const std::string path =
      modificationTime(place) ? place : place + (place.ends_with('/') ? "" : "/") + "compile_commands.json";
  const nlohmann::json entries = parseDatabase(path);
  if (!entries.is_array()) throw Error(Location{path}, "a compilation database is a list of commands");
  std::vector<BuildUnit> units;
  for (size_t index = 0; index < entries.size(); ++index) {
    const auto entryError = [&](const std::string& reason) {
      return Error(Location{path}, fmt::format("entry {}: {}", index + 1, reason),
                   R"(each entry has a "directory", a "file", and a "command" or its "arguments")");
    };
    try {
      if (auto unit = unitOfEntry(entries[index], parentOf(path))) units.push_back(std::move(*unit));
    } catch (const nlohmann::json::exception& error) {
      throw entryError(jsonReason(error, "] "));
    } catch (const Error& error) {
      throw entryError(error.what());
    }
  }
  if (units.empty()) throw Error(Location{path}, "there is no C or C++ source in this database");
  return units;
}

}  // namespace weft
