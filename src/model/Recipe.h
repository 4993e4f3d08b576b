#pragma once

#include "model/Entry.h"
#include "transform/sites/NoFusing.h"

namespace weft::model {

/// An action that transforms its receiver. If it succeeds, the function around that fuses no multiply-adds.
inline Entry recipe(std::string_view name, std::string_view type, std::string_view summary,
                    std::vector<Parameter> parameters, Run run) {
  return action(name, type, summary, std::move(parameters),
                Run(std::function<Value(Call&)>([body = std::move(run.body)](Call& call) {
                  const Node& node = call.freshNode();
                  const Node* around = node.kind == Kind::Function ? &node : node.ancestor(Kind::Function);
                  const Handle function = around ? call.program.handleOf(*around) : Handle();
                  Value result = body(call);
                  if (function) forbidFusing(call.program, function);
                  return result;
                })));
}

}  // namespace weft::model
