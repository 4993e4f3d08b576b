#include "script/Trials.h"

#include "base/Interrupts.h"
#include "tune/Search.h"

namespace weft::script {
namespace {

runtime::Point indicesFrom(Js list) {
  runtime::Point point;
  for (size_t at = 0, count = list.length(); at < count; ++at) point.push_back(list.at(at).toIndex());
  return point;
}

Js scriptIndices(Engine& engine, const runtime::Point& point) {
  const Js list = engine.array();
  for (size_t at = 0; at < point.size(); ++at) list.put(at, engine.number(point[at]));
  return list;
}

Js proposeForScript(Engine& engine, Js request) {
  runtime::Domain domain{.start = indicesFrom(request.get("start"))};
  for (size_t at = 0; at < domain.start.size(); ++at) {
    const Js axis = request.get("axes").at(at), listed = axis.get("numbers");
    std::vector<double> numbers;
    for (size_t index = 0, count = listed.length(); index < count; ++index)
      numbers.push_back(listed.at(index).toNumber());
    domain.dimensions.push_back(runtime::numericDimension(numbers));
    if (!axis.get("isOrdered").toBool())
      domain.dimensions.back() = {.size = domain.dimensions.back().size, .ordered = false};
  }
  domain.allows = [&](const runtime::Point& point) {
    return request.get("allows").call({scriptIndices(engine, point)}).toBool();
  };
  std::vector<runtime::Trial> trials;
  const Js tried = request.get("trials");
  for (size_t at = 0, count = tried.length(); at < count; ++at)
    trials.push_back({indicesFrom(tried.at(at).get("point")), tried.at(at).get("cost").toNumber()});
  const auto kind =
      runtime::searchNamed(request.get("search").toString()).value_or(runtime::SearchKind::None);
  const auto next = runtime::propose(kind, domain, trials, request.get("seed").toIndex());
  return next ? scriptIndices(engine, *next) : engine.undefined();
}

}  // namespace

void addTrialFunctions(Engine& engine, Js native, const std::shared_future<Program&>& program,
                       const StrategyOptions& options) {
  native.set("propose", engine.function([&](const Arguments& arguments) {
    return proposeForScript(engine, arguments[0]);
  }));
  native.set("scratchFolder", engine.function([&](const Arguments&) {
    static const TemporaryPath folder = TemporaryPath::folder();
    return engine.string(folder.path());
  }));
  native.set("compile", engine.function([&](const Arguments& arguments) {
    if (!options.compile) throw Error("this command builds nothing");
    const Js request = arguments[0];
    options.compile(program.get(), {.output = request.get("output").toString(),
                                    .source = request.get("source").toString(),
                                    .compiler = request.get("compiler").toString(),
                                    .flags = request.get("flags").toStrings()});
    return engine.undefined();
  }));
}

}  // namespace weft::script
