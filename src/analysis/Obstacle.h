#pragma once

#include <string>
#include <vector>

#include "tree/Node.h"

namespace weft {

class Program;

/// What stands in the way of an analysis or a recipe: a reason, and the places that show it.
struct Obstacle : std::exception {
  struct Place {
    const Node* node;
    std::string remark;
  };

  explicit Obstacle(std::string reason, std::vector<Place> places = {})
      : reason(std::move(reason)), places(std::move(places)) {}
  const char* what() const noexcept override { return reason.c_str(); }

  std::string reason;
  std::vector<Place> places;
};

/// Throws the Refusal "can't <action>: <reason>".
[[noreturn]] void refuse(const Program& program, const std::string& action, const Obstacle& obstacle,
                         const std::string& help = {});

/// A node's code on one line, for messages.
std::string excerptOf(const Node& node);

}  // namespace weft
