#include "tune/Inputs.h"

#include <xxhash.h>

namespace weft::runtime {

std::uint64_t hashOf(Inputs inputs, weft_word which) {
  std::uint64_t hash = 0;
  for (size_t at = 0; at < inputs.size(); ++at) {
    if (!(which >> at & 1)) continue;
    const weft_input& input = inputs[at];
    hash = Random(hash ^ (input.data ? XXH3_64bits(input.data, input.bits) : input.bits)).next();
  }
  return hash;
}

bool sameInputs(Inputs given, const weft_input* known, weft_word which) {
  for (size_t at = 0; at < given.size(); ++at)
    if ((which >> at & 1) && !weft_same_(given[at], known + at)) return false;
  return true;
}

bool hasHugeArray(Inputs inputs, weft_word which) {
  for (size_t at = 0; at < inputs.size(); ++at)
    if ((which >> at & 1) && inputs[at].data && inputs[at].bits > largestArray) return true;
  return false;
}

std::vector<double> featuresOf(const Description& description, Inputs inputs) {
  std::vector<double> features;
  for (int at = 0; at < description.keyCount; ++at) {
    const Input& input = description.inputs[at];
    auto value = static_cast<double>(inputs[at].bits);
    if (input.elementSize > 0)
      value /= input.elementSize;
    else if (input.type == WEFT_INT)
      value = static_cast<double>(weft_as_int(inputs[at]));
    else if (input.type == WEFT_DOUBLE)
      value = weft_as_double(inputs[at]);
    else if (input.type == WEFT_FLOAT)
      value = weft_as_float(inputs[at]);
    features.push_back(std::isfinite(value) ? value : 1e308);
  }
  return features;
}

double distanceBetween(const std::vector<double>& features, const std::vector<double>& others) {
  double squares = 0;
  for (size_t at = 0; at < features.size() && at < others.size(); ++at)
    squares += std::pow(std::asinh(features[at]) - std::asinh(others[at]), 2);
  return squares;
}

StoredInputs::StoredInputs(Inputs inputs) : inputs_(inputs.begin(), inputs.end()) {
  for (weft_input& input : inputs_) {
    if (input.data && input.bits > largestArray) input = {};
    if (!input.data) continue;
    const auto* bytes = static_cast<const char*>(input.data);
    input.data = arrays_.emplace_back(bytes, bytes + input.bits).data();
  }
}

size_t StoredInputs::bytes() const {
  size_t total = 0;
  for (const auto& array : arrays_) total += array.size();
  return total;
}

}  // namespace weft::runtime
