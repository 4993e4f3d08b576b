#include "opencl/KernelText.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "opencl/Api.h"

namespace weft::runtime::cl {
namespace {

using Words = std::vector<std::string_view>;

bool isNameLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_' || letter == '$';
}
bool isName(std::string_view word) { return isNameLetter(word[0]) && (word[0] < '0' || word[0] > '9'); }
bool holds(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}
bool holdsAny(const Words& words, const Words& wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

std::string withLinesJoined(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos;) {
    const size_t end = text.find_first_not_of(" \t\r", at + 1);
    if (end != std::string::npos && text[end] == '\n')
      text.erase(at, end + 1 - at);
    else
      ++at;
  }
  return text;
}

/// Names, numbers, literals, line ends, `##` and single characters, without comments.
Words wordsOf(std::string_view text) {
  Words words;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const std::string_view two = text.substr(at, 2);
    end = at + (two == "##" ? 2 : 1);
    if (two == "//") {
      end = text.find('\n', at);
    } else if (two == "/*") {
      end = std::min(text.find("*/", at + 2), text.size()) + 2;
    } else if (text[at] == '"' || text[at] == '\'') {
      while (end < text.size() && text[end] != text[at] && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
      end += end < text.size() && text[end] == text[at];
      words.push_back(text.substr(at, end - at));
    } else if (text[at] == '\n' || !std::isspace(static_cast<unsigned char>(text[at]))) {
      while (isNameLetter(text[at]) && end < text.size() && isNameLetter(text[end])) ++end;
      words.push_back(text.substr(at, end - at));
    }
  }
  return words;
}

int depthChange(std::string_view word) {
  return int{word == "(" || word == "{" || word == "["} - int{word == ")" || word == "}" || word == "]"};
}

/// The position of the bracket that closes the one at `at`.
size_t closing(const Words& words, size_t at) {
  for (int depth = 0; at < words.size(); ++at) {
    depth += depthChange(words[at]);
    if (depth == 0) break;
  }
  return at;
}

bool showsGroups(std::string_view word) {
  const Words starts{
      "get_local_",       "get_enqueued_", "get_group_id",  "get_num_",          "get_global_linear_id",
      "work_group_",      "sub_group_",    "get_sub_group", "get_max_sub_group", "intel_",
      "async_work_group", "reqd_",         "__builtin_",    "enqueue_kernel",    "__asm"};
  return holds({"barrier", "local", "__local", "asm", "##"}, word) ||
         std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

/// Whether a declaration outside all functions is a variable, which each build has for itself.
bool isVariable(const Words& words) {
  const auto stop = std::ranges::find_first_of(words, Words{"(", "=", ";"});
  const bool isType = holds({"struct", "union", "enum"}, words[0]) &&
                      (words.size() <= 3 || words.end()[-2] == "}" || holds(words, "__attribute__"));
  return words.size() > 1 && stop != words.end() && *stop != "(" && !isType &&
         !holdsAny(words, {"typedef", "constant", "__constant", "const"});
}

std::string_view nameOfParameter(const Words& words) {
  const auto end = std::ranges::find_first_of(words, Words{"[", "__attribute__"});
  return end == words.begin() ? words.back() : end[-1];
}

}  // namespace

KernelText::KernelText(const std::string& source, const std::string& options, const std::string& kernel)
    : source_(withLinesJoined(source)), options_(options) {
  const Words words = readDirectives();
  const size_t macroCount = parts_.size();
  if (!readDeclarations(words)) {
    parts_.resize(macroCount);
    parts_.push_back({words});
  }
  std::ranges::replace(options_, '"', ' ');
  std::ranges::replace(options_, '\'', ' ');
  parts_.push_back({wordsOf(options_)});
  includesFiles_ |= holdsAny(parts_.back().words, {"include", "imacros"});

  std::vector<const Part*> definitions;
  for (const Part& part : parts_) {
    const Words head(part.words.begin(), std::ranges::find(part.words, "{"));
    const Words call{kernel, "("};
    if (part.isFunction && !std::ranges::search(head, call).empty()) definitions.push_back(&part);
  }
  if (definitions.size() == 1 && !macros_.contains(kernel)) kernel_ = definitions[0];
  for (const Part& part : parts_)
    if (definitions.empty() || macros_.contains(kernel) || std::ranges::count(definitions, &part) > 0 ||
        part.names.empty())
      reached_.push_back(&part);
  reached_ = reachedFrom(reached_);
  if (kernel_) readParameters(kernel);
  findTies();
}

/// Takes the macros out as parts, and returns the words of all that is no directive.
KernelText::Words KernelText::readDirectives() {
  const Words all = wordsOf(source_);
  Words rest;
  for (auto at = all.begin(); at != all.end();) {
    const auto end = std::find(at, all.end(), "\n");
    const Words line(at, end);
    at = end + (end != all.end());
    if (line.empty() || line[0] != "#") {
      rest.insert(rest.end(), line.begin(), line.end());
    } else if (line.size() > 2 && line[1] == "define") {
      parts_.push_back({line, {line[2]}});
      macros_.insert(line[2]);
    } else {
      includesFiles_ |= line.size() > 1 && (line[1].starts_with("include") || line[1] == "import");
    }
  }
  return rest;
}

/// False if the brackets don't pair up, as when each branch of an `#if` opens one.
bool KernelText::readDeclarations(const Words& words) {
  Part part;
  bool hasMacro = false;
  for (size_t at = 0; at < words.size(); ++at) {
    const size_t end = depthChange(words[at]) > 0 ? closing(words, at) : at;
    if (end == words.size() || depthChange(words[at]) < 0) return false;
    const std::string_view before = part.words.empty() ? "" : part.words.back();
    if (words[at] == "(" && !before.empty() && before != "__attribute__") part.names.push_back(before);
    hasMacro |= macros_.contains(words[at]);
    part.isFunction = words[at] == "{" && before == ")" && !part.names.empty();
    part.words.insert(part.words.end(), &words[at], &words[end] + 1);
    at = end;
    if (!part.isFunction && words[at] != ";" && at + 1 < words.size()) continue;
    // A macro before a function may itself define others.
    if (!part.isFunction || std::exchange(hasMacro, false) || part.names.size() > 1) part.names.clear();
    hasMacro = false;
    parts_.push_back(std::exchange(part, {}));
  }
  return true;
}

std::vector<const KernelText::Part*> KernelText::reachedFrom(std::vector<const Part*> reached) const {
  std::set<const Part*> known(reached.begin(), reached.end());
  for (size_t done = 0; done < reached.size(); ++done) {
    const std::set<std::string_view> used(reached[done]->words.begin(), reached[done]->words.end());
    for (const Part& part : parts_)
      if (!part.names.empty() && used.contains(part.names[0]) && known.insert(&part).second)
        reached.push_back(&part);
  }
  return reached;
}

void KernelText::readParameters(const std::string& kernel) {
  const Words& words = kernel_->words;
  const size_t open = std::ranges::search(words, Words{kernel, "("}).begin() - words.begin() + 1;
  parameters_.emplace_back();
  int depth = 0;
  for (size_t at = open + 1, end = closing(words, open); at < end; ++at) {
    depth += depthChange(words[at]);
    if (depth == 0 && words[at] == ",")
      parameters_.emplace_back();
    else
      parameters_.back().push_back(words[at]);
  }
  std::erase_if(parameters_, [](const Words& one) { return one.empty() || one == Words{"void"}; });
}

void KernelText::findTies() {
  if (includesFiles_) tieToGroups_ = "its source includes a file, which weft doesn't read";
  const bool mayKeepState =
      options_.find("-cl-std=CL1") == std::string::npos && options_.find("-cl-std=") != std::string::npos;
  std::vector<const Part*> helpers;
  for (const Part* part : reached_) {
    if (const auto word = std::ranges::find_if(part->words, showsGroups); word != part->words.end())
      tieToGroups_ = "it uses " + std::string(*word);
    if (holds(part->words, "printf")) tieToBuild_ = "it prints";
    if (part == &parts_.back() || part->words.empty() || part->words[0] == "#") continue;
    const Words body(std::ranges::find(part->words, "{"), part->words.end());
    if (mayKeepState && (part->isFunction ? holds(body, "static") : isVariable(part->words)))
      tieToBuild_ = "its program has a variable that outlives a launch";
    if (part != kernel_) helpers.push_back(part);
  }
  for (const Part* part : reachedFrom(helpers))
    if (part != kernel_ && holdsAny(part->words, {"get_global_id", "get_global_size"}))
      tieToItems_ = "a function that it may call asks for the global id or size";
  if (!kernel_) tieToItems_ = "it is defined by a macro, or more than once";
  if (!tieToBuild_.empty()) tieToItems_ = tieToBuild_;
  if (!tieToGroups_.empty()) tieToItems_ = tieToGroups_;
}

std::optional<size_t> KernelText::parameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, nameOfParameter);
  return found == parameters_.end() ? std::nullopt : std::optional<size_t>(found - parameters_.begin());
}

std::string KernelText::between(std::string_view first, std::string_view last) const {
  return source_.substr(offsetOf(first), offsetOf(last) + last.size() - offsetOf(first));
}

std::string KernelText::unrolled(long factor) const {
  std::set<size_t, std::greater<>> starts;
  for (const Part* part : reached_) {
    const Words& words = part->words;
    int parentheses = 0;
    for (size_t at = 1; part->isFunction && at < words.size(); ++at) {
      parentheses += int{words[at] == "("} - int{words[at] == ")"};
      if (words[at] != "for" || parentheses > 0) continue;
      size_t end = closing(words, at + 1) + 1;
      while (end < words.size() && words[end] != ";" && words[end] != "{") ++end;
      if (end < words.size()) end = closing(words, end);
      const Words inside(words.begin() + static_cast<long>(at) + 1,
                         words.begin() + static_cast<long>(std::min(end, words.size())));
      const bool isMarked = words[at - 1] == ")"
                                ? holdsAny({words.begin() + static_cast<long>(at - std::min<size_t>(at, 5)),
                                            words.begin() + static_cast<long>(at)},
                                           {"_Pragma", "opencl_unroll_hint"})
                                : between(words[at - 1], words[at]).find("pragma") != std::string::npos;
      if (!isMarked && !holdsAny(inside, {"for", "while"})) starts.insert(offsetOf(words[at]));
    }
  }
  std::string text = source_;
  for (const size_t start : starts) text.insert(start, "\n#pragma unroll " + std::to_string(factor) + "\n");
  return text;
}

std::string KernelText::wrapped(const Wrapping& wrapping) const {
  if (!tieToItems_.empty()) throw Failure("its work-items can't be rearranged: " + tieToItems_);
  std::string own, taken, passed, stages, copying;
  for (size_t at = 0; at < parameters_.size(); ++at) {
    const Words& words = parameters_[at];
    const std::string name(nameOfParameter(words));
    std::string declaration = between(words.front(), words.back());
    own += declaration + ", ";
    if (std::ranges::count(wrapping.staged, at) == 0) {
      passed += name + ", ";
    } else {
      const Words pointee(words.begin(), std::ranges::find(words, "*"));
      const auto space =
          std::ranges::find_first_of(pointee, Words{"global", "__global", "constant", "__constant"});
      if (space == pointee.end() || !isName(name) || !holdsAny(pointee, {"const", "constant", "__constant"}))
        throw Failure("'" + name + "' is not declared as a pointer to const global memory");
      declaration.replace(offsetOf(*space) - offsetOf(words.front()), space->size(), "__local");
      const std::string stage = "weft_" + name;
      stages.append(", __local uint16* ").append(stage).append(", ulong ").append(stage).append("_size");
      passed += "(__local void*)" + stage + ", ";
      copying.append("  WEFT_STAGE(").append(stage).append(", ").append(*space).append(", " + name + ")\n");
    }
    taken += declaration + ", ";
  }
  const std::string sizes = "ulong weft_nx, ulong weft_ny, ulong weft_nz";
  std::string text = "\n#define WEFT_ITEMS " + std::to_string(wrapping.items);
  text += "\n#define WEFT_WIDTH " + std::to_string(wrapping.width);
  text += "\n#define WEFT_WITHIN(at, size) " + std::string(wrapping.isPadded ? "((at) < (size))" : "1");
  text += R"(
#define WEFT_PLACE(d) (get_global_id(d) - get_global_offset(d))
#define WEFT_STAGE(to, space, from) \
  for (size_t weft_k = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)); \
       weft_k < to##_size; weft_k += get_local_size(0) * get_local_size(1) * get_local_size(2)) \
    ((__local uchar*)to)[weft_k] = ((space const uchar*)from)[weft_k];
size_t weft_global_id(uint d, size_t weft_x) { return d == 0 ? weft_x : get_global_id(d); }
#define get_global_id(d) weft_global_id(d, weft_x)
#define get_global_size(d) ((size_t)((d) == 0 ? weft_nx : (d) == 1 ? weft_ny : (d) == 2 ? weft_nz : 1))
__attribute__((always_inline)) void weft_item()";
  const std::string_view brace = *std::ranges::find(kernel_->words, "{"), end = kernel_->words.back();
  text += taken + sizes + ", size_t weft_x)\n" + between(brace, end);
  text += "\n#undef get_global_id\n#undef get_global_size\n";
  text += "__kernel void " + std::string(wrapperName) + "(" + own + sizes + stages + ") {\n" + copying;
  if (!copying.empty()) text += "  barrier(CLK_LOCAL_MEM_FENCE);\n";
  text += R"(  if (!WEFT_WITHIN(WEFT_PLACE(1), weft_ny) || !WEFT_WITHIN(WEFT_PLACE(2), weft_nz)) return;
  for (size_t weft_i = 0; weft_i < WEFT_ITEMS; ++weft_i) {
    const size_t weft_first = (WEFT_PLACE(0) + weft_i * get_global_size(0)) * WEFT_WIDTH;
#if WEFT_WIDTH > 1
#pragma clang loop vectorize_width(WEFT_WIDTH)
#endif
    for (size_t weft_lane = 0; weft_lane < WEFT_WIDTH; ++weft_lane)
      if (WEFT_WITHIN(weft_first + weft_lane, weft_nx))
        weft_item()";
  text += passed + "weft_nx, weft_ny, weft_nz, get_global_offset(0) + weft_first + weft_lane);\n  }\n}\n";
  return std::string(source_).insert(offsetOf(end) + 1, text);
}

}  // namespace weft::runtime::cl
