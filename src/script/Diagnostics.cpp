#include "script/Diagnostics.h"

namespace weft::script {
namespace {

Js placedMessage(Engine& engine, const Location& location, const std::string& message) {
  const Js object = engine.object();
  object.set("location", scriptLocation(engine, location));
  object.set("message", engine.string(message));
  return object;
}

}  // namespace

Js scriptLocation(Engine& engine, const Location& location) {
  if (location.file.empty()) return engine.undefined();
  const Js object = engine.object();
  object.set("file", engine.string(location.file));
  object.set("line", engine.number(location.line));
  object.set("column", engine.number(location.column));
  object.set("length", engine.number(location.length));
  return object;
}

Js scriptDiagnostic(Engine& engine, const Diagnostic& diagnostic) {
  const Js object = placedMessage(engine, diagnostic.location, diagnostic.message);
  const Js notes = engine.array();
  size_t count = 0;
  for (const Note& note : diagnostic.notes)
    notes.put(count++, placedMessage(engine, note.location, note.message));
  object.set("notes", notes);
  object.set("help", engine.string(diagnostic.help));
  return object;
}

Location locationFrom(Js location) {
  if (location.type() != Js::Type::Object) return {};
  const auto count = [&](std::string_view name) {
    const double number = location.get(name).toNumber();
    return number > 0 && number < 1e9 ? static_cast<unsigned>(number) : 0;
  };
  return {location.get("file").toString(), count("line"), count("column"), count("length")};
}

Diagnostic diagnosticFrom(Js diagnostic) {
  Diagnostic result{.location = locationFrom(diagnostic.get("location")),
                    .message = diagnostic.get("message").toString(),
                    .help = diagnostic.get("help").toString()};
  const Js notes = diagnostic.get("notes");
  for (size_t index = 0, count = notes.length(); index < count; ++index)
    result.notes.push_back(
        {locationFrom(notes.at(index).get("location")), notes.at(index).get("message").toString()});
  return result;
}

}  // namespace weft::script
