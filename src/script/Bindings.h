#pragma once

#include <future>

#include <unordered_map>
#include <vector>

#include "model/PointPool.h"
#include "script/Engine.h"

namespace weft::script {

/// The C++ half of the join point classes, which library/core/JoinPoints.js builds from the model's table.
/// Join points, types, members and selects cross as numbers.
class Bindings {
public:
  /// Adds its functions to `native`. `locate` gives the strategy's current line.
  Bindings(Engine& engine, std::shared_future<Program&> program, Js native, std::function<Location()> locate);
  ~Bindings();

  /// `wrap` turns a number and a type's into an object, and `wrapAll` an array of such pairs into objects.
  void connect(Js wrap, Js wrapAll);

private:
  std::string describeModel();
  std::string describe(const std::vector<model::Member>& members);
  Js run(const Arguments& arguments, bool sets);
  std::uint32_t indexOf(const model::JoinPointType* type) const;

  Js toScript(const model::Value& value);
  Js toScript(const std::vector<const model::JoinPoint*>& points);
  model::Value toModel(Js value);

  Engine& engine_;
  /// Waits, on first use, until the sources are parsed.
  std::shared_future<Program&> program_;
  Program* causedIn_ = nullptr;
  std::function<Location()> locate_;
  /// What the user called, while the library makes its edits through the model's functions.
  std::string libraryAction_;
  model::PointPool points_;
  std::unordered_map<const model::JoinPointType*, std::uint32_t> typeIndices_;
  std::vector<const model::Member*> members_;
  std::vector<const model::Select*> selects_;
  Js wrap_;
  Js wrapAll_;
};

}  // namespace weft::script
