#pragma once

#include <exception>
#include <string>
#include <vector>

namespace weft {

/// A place in a file as the user wrote it. Lines and columns start at 1; 0 means unknown.
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  /// How many bytes to underline.
  unsigned length = 0;

  bool operator==(const Location&) const = default;
};

/// `file:line:column`, as far as they are known.
std::string toString(const Location& location);

struct Note {
  Location location;
  std::string message;
};

enum class Severity { Error, Warning };

struct Diagnostic {
  Severity severity = Severity::Error;
  /// Left empty by code that a strategy calls; the script host fills in the strategy's line.
  Location location;
  std::string message;
  std::vector<Note> notes;
  /// The way out.
  std::string help;
};

/// The text for the terminal, with each place's line quoted and underlined.
std::string render(const Diagnostic& diagnostic);

/// Prints to standard error.
void print(const Diagnostic& diagnostic);

/// A mistake in the user's strategy, source or data: exit status 1. Faults in weft are std::logic_error.
class Error : public std::exception {
public:
  explicit Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  explicit Error(std::string message, std::string help = {});
  Error(Location location, std::string message, std::string help = {});

  const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  const Diagnostic& diagnostic() const { return diagnostic_; }
  Diagnostic& diagnostic() { return diagnostic_; }

private:
  Diagnostic diagnostic_;
};

/// A change that weft won't make, because it can't show that the results stay the same. Nothing was changed.
/// The message starts with "can't", and the notes point into the source.
class Refusal : public Error {
public:
  explicit Refusal(std::string message, std::vector<Note> notes = {}, std::string help = {});
};

/// A wrong command line: exit status 2.
class UsageError : public Error {
public:
  using Error::Error;
};

}  // namespace weft
