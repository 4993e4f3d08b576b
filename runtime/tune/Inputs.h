#pragma once

#include <span>
#include <string>
#include <vector>

#include "tune/Description.h"

namespace weft::runtime {

using Inputs = std::span<const weft_input>;

/// A larger array is neither a key nor bound: copying and comparing it would cost more than it could gain.
constexpr size_t largestArray = 1 << 16;

constexpr weft_word everyInput = ~weft_word{0};

/// Of the inputs whose bit is set. Equal inputs give the same hash in every process.
std::uint64_t hashOf(Inputs inputs, weft_word which = everyInput);

bool sameInputs(Inputs given, const weft_input* known, weft_word which = everyInput);

bool hasHugeArray(Inputs inputs, weft_word which = everyInput);

/// A number for each key, by which scenarios are near or far: a scalar's value, an array's length.
std::vector<double> featuresOf(const Description& description, Inputs inputs);

/// Ratios count, not differences: 1000 is nearer to 2000 than 10 is to 100.
double distanceBetween(const std::vector<double>& features, const std::vector<double>& others);

/// Inputs with their own copy of the arrays. An array that is too large reads as empty.
class StoredInputs {
public:
  explicit StoredInputs(Inputs inputs);
  StoredInputs(const StoredInputs&) = delete;
  StoredInputs& operator=(const StoredInputs&) = delete;

  const weft_input* data() const { return inputs_.data(); }
  Inputs all() const { return inputs_; }
  size_t bytes() const;

private:
  std::vector<weft_input> inputs_;
  std::vector<std::vector<char>> arrays_;
};

}  // namespace weft::runtime
