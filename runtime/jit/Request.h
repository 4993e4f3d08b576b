#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::jit {

/// What a program asks of the generator, on its standard input.
struct Request {
  std::string bitcode;
  /// For each mark: an array's contents, or the eight bytes of a scalar or of a knob as a double; none for
  /// zero.
  std::vector<std::string> values;
  std::map<std::string, std::string> options;
  /// Stands for all of the above and for the processor: the result's name in the cache.
  std::string key;
  /// If not empty, the optimized IR and the assembly are written to this path, with ".ll" and ".s" added.
  std::string dumpStem;

  std::string encode() const;
  /// Nothing if the bytes are cut short, or come from a release that speaks otherwise.
  static std::optional<Request> decode(std::string_view bytes);
};

/// The generator's standard output starts with one of these, followed by a shared library or by the reason.
constexpr char replyCode = 'C';
constexpr char replyFailure = 'F';

/// Changes with the request's encoding and with what the generator makes of it.
constexpr unsigned codeFormat = 1;
constexpr std::string_view codeFolder = "code";

/// Symbols that the program supplies to all generated code.
constexpr std::string_view siteSymbol = "weft_generated_site";
constexpr std::string_view guardFailedSymbol = "weft_guard_failed_at";

}  // namespace weft::jit
