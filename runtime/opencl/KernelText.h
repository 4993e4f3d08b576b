#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace weft::runtime::cl {

/// What can be told of a kernel from the words of its program's source, which a host may put together as it
/// runs.
///
/// No macro is expanded. The kernel is taken to use every function and macro whose name occurs in what it
/// uses, under any `#if`, so a word that is found nowhere there is surely not in the compiled kernel.
class KernelText {
public:
  KernelText(const std::string& source, const std::string& options, const std::string& kernel);
  KernelText(const KernelText&) = delete;
  KernelText& operator=(const KernelText&) = delete;

  /// Why the results might depend on the work-group size, as in "it uses barrier"; empty if they can't.
  const std::string& tieToGroups() const { return tieToGroups_; }
  /// Why one work-item can't do the work of several; empty if it can.
  const std::string& tieToItems() const { return tieToItems_; }
  /// Why no other build may run in its place; empty if one may.
  const std::string& tieToBuild() const { return tieToBuild_; }
  bool includesFiles() const { return includesFiles_; }
  /// The position of a parameter, if the kernel has it.
  std::optional<size_t> parameter(std::string_view name) const;

  /// The source, with the kernel's innermost loops marked.
  std::string unrolled(long factor) const;

  struct Wrapping {
    long items = 1, width = 1;
    /// The range is larger than the host's.
    bool isPadded = false;
    /// The parameters to read from local memory.
    std::vector<size_t> staged;
  };
  static constexpr const char* wrapperName = "weft_kernel";
  /// The source, with one more kernel that runs this one's body. After the same parameters it takes the
  /// host's three global sizes, and local memory and its size for each staged one. Throws Failure.
  std::string wrapped(const Wrapping& wrapping) const;

private:
  using Words = std::vector<std::string_view>;
  /// A function, a macro or any other declaration.
  struct Part {
    Words words;
    /// What it is reached by. With none it is always reached.
    Words names;
    bool isFunction = false;
  };

  Words readDirectives();
  bool readDeclarations(const Words& words);
  std::vector<const Part*> reachedFrom(std::vector<const Part*> reached) const;
  void findTies();
  void readParameters(const std::string& kernel);
  size_t offsetOf(std::string_view word) const { return word.data() - source_.data(); }
  std::string between(std::string_view first, std::string_view last) const;

  std::string source_, options_;
  std::vector<Part> parts_;
  std::set<std::string_view> macros_;
  /// Null unless the kernel is defined once, and not by a macro.
  const Part* kernel_ = nullptr;
  std::vector<const Part*> reached_;
  std::vector<Words> parameters_;
  std::string tieToGroups_, tieToItems_, tieToBuild_;
  bool includesFiles_ = false;
};

}  // namespace weft::runtime::cl
