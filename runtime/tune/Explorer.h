#pragma once

#include <optional>
#include <span>

#include "tune/Candidate.h"

namespace weft::runtime {

/// One question to a version's search. It copies what may change, so it can be answered on any thread.
class Explorer {
public:
  /// `tried` are the version's candidates, oldest first. The space and the inputs must outlive it.
  Explorer(const Description& description, const weft_space& space, const weft_input* inputs,
           Configuration start, std::span<const Candidate* const> tried);

  /// The setting to try next, or nothing if the search is over or needs a result that is still awaited.
  std::optional<Setting> next(std::uint64_t seed) const;

  /// The allowed setting nearest to the start, if there is any.
  std::optional<Setting> nearestAllowed() const;

private:
  struct Result {
    Setting knobs;
    /// As the user's search and ours see it.
    double value, cost;
  };

  bool allows(const Setting& knobs) const;
  bool wasTried(const Setting& knobs) const;
  Domain domain() const;
  Setting settingAt(const Point& point) const;
  Point pointNear(const Setting& knobs) const;
  std::optional<Setting> nextOfList() const;
  std::optional<Setting> nextOfOwnSearch() const;

  const Description& description_;
  const weft_space& space_;
  const weft_input* inputs_;
  Configuration start_;
  /// The knobs that live in the version.
  std::vector<int> live_;
  std::vector<Result> results_;
};

/// The same, but with the initial value for each knob that doesn't live in its version.
Configuration normalized(const Description& description, const weft_space& space,
                         Configuration configuration);

}  // namespace weft::runtime
