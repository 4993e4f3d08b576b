#pragma once

#include "tune/CacheFolder.h"
#include "tune/Records.h"

namespace weft::runtime {

/// One tuner's file in the cache. Its name stands for the machine, the code and the description, so that
/// knowledge of anything else is never even opened.
class Store {
public:
  /// Adds to `notes` what the user should know of the cache's state.
  Store(const Description& description, std::vector<std::string>& notes);

  bool enabled() const { return folder_.has_value(); }
  Knowledge load() const;
  /// Merges this into what the file holds now.
  bool save(Knowledge news) const;

private:
  void note(const std::string& text) const;

  const Description& description_;
  std::vector<std::string>& notes_;
  std::optional<CacheFolder> folder_;
  std::string file_;
};

/// The file of the executable or library that holds this address.
std::string moduleHolding(const void* address);

}  // namespace weft::runtime
