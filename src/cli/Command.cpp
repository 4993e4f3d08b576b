#include "cli/Command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/Diagnostic.h"
#include "base/Spelling.h"
#include "driver/Project.h"

namespace weft {
namespace {

bool asksForHelp(const std::string& word) { return word == "--help" || word == "-h"; }

template <typename Named>
std::vector<std::string> namesOf(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

/// The option that `word` is, alone or with its value: `--arg`, `--arg=n=1`, `-o`, `-oapp`.
const CommandOption* optionNamedBy(const Command& command, const std::string& word) {
  for (const CommandOption& option : command.options) {
    const bool isLong = option.name.starts_with("--");
    // -pthread and -pedantic are the compiler's, so only -o can have its value joined to it.
    if (word == option.name || (isLong && word.starts_with(option.name + "=")) ||
        (option.name == "-o" && word.starts_with("-o")))
      return &option;
  }
  return nullptr;
}

/// True too if the strategy was forgotten, so that the compiler's flags aren't taken for weft's.
bool namesCompiler(const std::vector<std::string>& operands) {
  return operands.size() > 1 || (!operands.empty() && !isStrategyFile(operands.front()));
}

/// Puts operands and program arguments in `invocation`, and returns the words that are weft's own options.
std::vector<std::string> separateOperands(const Command& command, std::vector<std::string> words,
                                          Invocation& invocation) {
  const bool forCompiler = command.operands == Command::Operands::CompilerArguments;
  if (command.operands != Command::Operands::Launcher) {
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end() && !command.takesProgramArguments)
      throw UsageError(
          fmt::format("'weft {}' runs no program, so it takes nothing after '--'", command.name));
    if (dashes != words.end()) invocation.programArguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (forCompiler) words = expandResponseFiles(words);

  std::vector<std::string> own;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool isLast = at + 1 == words.size();
    if (command.operands == Command::Operands::Launcher && namesCompiler(invocation.operands)) {
      invocation.operands.push_back(word);
    } else if (asksForHelp(word)) {
      return {word};
    } else if (const CommandOption* option = optionNamedBy(command, word)) {
      own.push_back(word);
      if (option->value.empty() || word != option->name) continue;
      if (isLast || words[at + 1].empty())
        throw UsageError(fmt::format("{} lacks its {}", word, option->value));
      own.push_back(words[++at]);
    } else if (word.size() > 1 && word.starts_with('-') && !(forCompiler && isCompilerFlag(word))) {
      const std::string name = word.substr(0, word.find('='));
      throw UsageError(fmt::format("'weft {}' has no option '{}'", command.name, name),
                       didYouMean(name, namesOf(command.options)));
    } else {
      invocation.operands.push_back(word);
      if (forCompiler && takesSeparateValue(word) && !isLast) invocation.operands.push_back(words[++at]);
    }
  }
  return own;
}

class HelpFormatter : public CLI::Formatter {
public:
  explicit HelpFormatter(const Command& command) : command_(command) { column_width(24); }

  std::string make_usage(const CLI::App*, std::string) const override {
    return fmt::format("\nUsage: weft {} {}\n", command_.name, command_.usage);
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }

private:
  const Command& command_;
};

/// Nothing if the words asked for help, which has then been printed.
std::optional<Invocation> parseInvocation(const Command& command, std::vector<std::string> words) {
  Invocation invocation;
  std::vector<std::string> own = separateOperands(command, std::move(words), invocation);

  CLI::App app(command.summary + ".");
  app.formatter(std::make_shared<HelpFormatter>(command));
  app.footer(command.details);
  app.set_help_flag("-h,--help", "Show this help");
  for (const CommandOption& option : command.options) {
    if (option.value.empty())
      app.add_flag(option.name, option.help);
    else
      app.add_option(option.name)->description(option.help)->type_name(option.value)->take_all();
  }
  try {
    std::ranges::reverse(own);
    app.parse(own);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const CommandOption& option : command.options) {
    const std::vector<std::string>& values = app.get_option(option.name)->results();
    if (values.size() > 1 && !option.repeats)
      throw UsageError(fmt::format("{} is given more than once", option.name));
    if (!values.empty()) invocation.options[option.name] = values;
  }
  return invocation;
}

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "weft makes an unedited program tune itself while it runs.\n\n"
      "Usage: weft COMMAND ARGUMENTS...\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return text +
         "\nExample: weft run median.lara median.c -O3 -march=native\n\n"
         "'weft COMMAND --help' describes a command, and 'weft --version' prints the version.\n";
}

}  // namespace

std::vector<std::string> Invocation::values(const std::string& option) const {
  return has(option) ? options.at(option) : std::vector<std::string>();
}

std::string Invocation::value(const std::string& option) const {
  return has(option) ? options.at(option).back() : std::string();
}

double Invocation::positiveNumber(const std::string& option, double otherwise) const {
  if (!has(option)) return otherwise;
  const std::string text = value(option);
  double number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  if (end != text.data() + text.size() || !std::isfinite(number) || number <= 0)
    throw UsageError(fmt::format("{} takes a number above zero, not '{}'", option, text));
  return number;
}

int runCommandLine(const std::vector<Command>& commands, std::vector<std::string> words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", overview(commands));
    return 2;
  }
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const std::string name = words.front();
  if (asksForHelp(name) || name == "help" || name == "--version") {
    fmt::print("{}", name == "--version" ? "weft " WEFT_VERSION "\n" : overview(commands));
    return 0;
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    const std::string nearName = didYouMean(name, namesOf(commands));
    throw UsageError(fmt::format("there is no command '{}'", name),
                     nearName.empty() ? "'weft --help' lists the commands" : nearName);
  }
  try {
    const std::optional<Invocation> invocation = parseInvocation(*command, {words.begin() + 1, words.end()});
    return invocation ? command->run(*invocation) : 0;
  } catch (UsageError& error) {
    if (error.diagnostic().help.empty())
      error.diagnostic().help = fmt::format("the usage is 'weft {} {}'", name, command->usage);
    throw;
  }
}

}  // namespace weft
