#include "program/ParseErrors.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/Files.h"

namespace weft {
namespace {

constexpr size_t mostNotes = 4;
constexpr size_t longestShownLine = 160;

const SourceFile* fileAt(const Program& program, const std::string& path) {
  const auto found = std::ranges::find(program.files(), path, &SourceFile::path);
  return found == program.files().end() ? nullptr : *found;
}

Location locate(const Program& program, const CompileCommand& command, const ParseResult& result,
                const ParseMessage& message) {
  if (message.path.empty()) return {command.file};
  if (const SourceFile* file = fileAt(program, message.path)) {
    if (file->isNew()) return {file->name()};
    return file->locationAt(file->text().originAt(message.offset).offset);
  }
  std::error_code unreadable;
  const auto header = std::ranges::find(result.headers, message.path, &IncludedFile::path);
  const bool isSource = std::filesystem::equivalent(std::filesystem::path(command.directory) / command.file,
                                                    message.path, unreadable);
  const std::string name = isSource                         ? command.file
                           : header != result.headers.end() ? header->name
                                                            : message.path;
  return SourceFile({.name = name}, readFile(message.path)).locationAt(message.offset);
}

/// The action that wrote the text at `message`; failing that, with `nearest`, the closest one before it.
CauseId causeAt(const Program& program, const ParseMessage& message, bool nearest) {
  const SourceFile* file = fileAt(program, message.path);
  if (!file) return 0;
  if (!nearest) return file->text().originAt(message.offset).cause;
  CauseId cause = 0;
  for (const Text::Segment& segment : file->text().segments()) {
    if (segment.begin > message.offset && cause) break;
    if (segment.origin.cause) cause = segment.origin.cause;
  }
  return cause;
}

std::string wovenLineAt(const SourceFile& file, Offset offset) {
  const std::string& text = file.text().str();
  const size_t lineStart = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  const size_t begin = std::min(text.find_first_not_of(" \t", lineStart), text.size());
  return text.substr(begin, std::min(text.find_first_of("\r\n", begin) - begin, longestShownLine));
}

/// What goes wrong there is a mistake in a quote or a generator.
bool isInStageHeader(const ParseMessage& message) {
  return message.path.find("/include/weft/stage") != std::string::npos;
}

bool isInQuoteScaffolding(const Program& program, const ParseMessage& message) {
  const SourceFile* file = fileAt(program, message.path);
  if (!file || message.offset >= file->text().size()) return false;
  const Origin origin = file->text().originAt(message.offset);
  return !origin.verbatim && origin.cause == 0;
}

/// Says in terms of quotes what Clang says of the C++ that they became.
void rewordForQuotes(const Program& program, std::span<const ParseMessage> messages, Diagnostic& diagnostic) {
  std::string& text = diagnostic.message;
  const auto isScaffolding = [&](const ParseMessage& message) {
    return isInQuoteScaffolding(program, message);
  };
  if (isInStageHeader(messages.front()) && text.starts_with("static assertion"))
    text.erase(0, text.find("': ") + 3);
  if (const size_t end = text.find(" cannot be implicitly captured");
      end != std::string::npos && std::ranges::any_of(messages, isScaffolding)) {
    text = text.substr(0, end) + " belongs to the generator, and is gone when the quote's code runs";
    diagnostic.help = "put a backtick before it, to splice its code or its value";
  }
  if (const SourceFile* file = fileAt(program, messages.front().path);
      file && file->command().language == Language::Cpp &&
      file->text().str().substr(messages.front().offset, 2) == "$<")
    diagnostic.help = "a source with quotes must include <weft/stage.hpp>";
}

}  // namespace

Error explainParseErrors(const Program& program, const CompileCommand& command, const ParseResult& result,
                         CauseId lastCause) {
  const std::vector<ParseMessage>& messages = result.errors;
  const auto notesEnd =
      std::find_if(messages.begin() + 1, messages.end(), [](auto& one) { return !one.isNote; });
  const ParseMessage& first = messages.front();
  Diagnostic diagnostic{.location = locate(program, command, result, first), .message = first.text};
  const bool isAboutQuote = std::any_of(messages.begin(), notesEnd, [&](const ParseMessage& message) {
    return isInStageHeader(message) || isInQuoteScaffolding(program, message);
  });
  bool isPlaced = !isAboutQuote || fileAt(program, first.path);
  for (auto note = messages.begin() + 1; note != notesEnd && diagnostic.notes.size() < mostNotes; ++note) {
    if (isAboutQuote &&
        (isInStageHeader(*note) || (!fileAt(program, note->path) && !note->text.starts_with("candidate"))))
      continue;
    if (!isPlaced && fileAt(program, note->path)) {
      diagnostic.location = locate(program, command, result, *note);
      isPlaced = true;
    } else if (!isInQuoteScaffolding(program, *note)) {
      diagnostic.notes.push_back({locate(program, command, result, *note), note->text});
    }
  }
  rewordForQuotes(program, std::span(messages.begin(), notesEnd), diagnostic);
  if (lastCause == 0) {
    if (first.text.ends_with("file not found"))
      diagnostic.help = "give weft the -I and -D flags that the compiler gets";
    if (first.text.starts_with("package ") && first.text.ends_with(" does not exist"))
      diagnostic.help = "name its sources too, or its jar with -cp";
    return Error(std::move(diagnostic));
  }

  CauseId cause = 0;
  for (const bool nearest : {false, true})
    for (auto message = messages.begin(); message != notesEnd && !cause; ++message)
      cause = causeAt(program, *message, nearest);
  const Cause& blamed = program.cause(cause ? cause : lastCause);
  const SourceFile* file = fileAt(program, first.path);
  diagnostic.notes.insert(diagnostic.notes.begin(),
                          {diagnostic.location, file ? fmt::format("here the woven code reads: {}",
                                                                   wovenLineAt(*file, first.offset))
                                                     : "the compiler stops here"});
  diagnostic.location = blamed.location;
  diagnostic.message = fmt::format("the code from this '{}' doesn't compile: {}", blamed.action, first.text);
  return Error(std::move(diagnostic));
}

}  // namespace weft
