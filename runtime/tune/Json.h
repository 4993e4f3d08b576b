#pragma once

#include <array>
#include <nlohmann/json.hpp>

namespace weft::runtime {

using Json = nlohmann::ordered_json;

/// In the order of Verdict.
constexpr std::array<std::string_view, 6> verdictNames{"active",  "beaten",    "hopeless",
                                                       "doubted", "set aside", "wrong"};

/// Names come from source files, which needn't be UTF-8.
inline std::string textOf(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace weft::runtime
