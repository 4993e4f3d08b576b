#pragma once

#include <optional>
#include <string_view>

#include "tune/Description.h"

namespace weft::runtime {

/// What one rank tells another.
struct Message {
  enum class Kind : std::uint32_t {
    // Sharing a search
    Claim,
    Offer,
    Order,
    Sample,
    Fruitless,
    Wrong,
    Resign,
    // Keeping in step
    Here,
    Vote,
    Decision,
    Abort,
    // Ending the job
    Leaving,
    Done,
    Close,
    Report,
  };

  Kind kind = Kind::Claim;
  /// Stands for a tuner or one of its scenarios; 0 for the job itself.
  std::uint64_t topic = 0;
  /// Counts and measurements, in an order that the kind decides.
  std::vector<double> numbers;
  Configuration configuration;
  std::string text;
  int from = -1;

  std::string encoded() const;
  /// Nothing if the bytes are no message.
  static std::optional<Message> decoded(std::string_view bytes, int from);
  /// Whether it has that many numbers, and a configuration that the tuner could run.
  bool fits(const Description& description, size_t numberCount) const;
};

/// The same in every rank that runs the same tuner.
std::uint64_t topicOf(const Description& description);

}  // namespace weft::runtime
