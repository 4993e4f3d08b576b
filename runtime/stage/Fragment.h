#pragma once

#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

#include "weft/stage/abi.hpp"

namespace weft::stage {

struct Shared {
  virtual ~Shared() = default;

  std::atomic<Size> owners = 1;
  /// What it owns in turn; any may be null. Released without recursion, since a chain can be very long.
  std::vector<Shared*> parts;
};

/// A node of the graph that a generator builds. The parts of a quote fill its holes.
struct Fragment : Shared {
  enum class Kind { Quote, Scalar, Object, Parameter };

  explicit Fragment(Kind kind) : kind(kind) {}
  const Fragment* filling(Size hole) const { return static_cast<const Fragment*>(parts.at(hole)); }

  Kind kind;
  Piece piece{};
  /// The scope that the first hole opens.
  Word scopes = 0;
  /// Of a quote, its closure.
  Variable variable{};
  std::string bytes;
  Size alignment = 1;
  /// How many fragments it comes to when each is counted as often as it is spliced.
  double weight = 1;
};

/// Why there is no code. The program gets it as a StageError.
class Failure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
  /// Starts with the place of the quote, if it has one.
  Failure(const Place& place, const std::string& message);
};

}  // namespace weft::stage
