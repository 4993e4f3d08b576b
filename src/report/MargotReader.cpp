#include "report/MargotReader.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "report/Report.h"

namespace weft::report {
namespace {

/// Gathers the points of one block into scenarios.
class Block {
public:
  explicit Block(std::string name) : name_(std::move(name)) {}

  /// The three are objects. Returns what is wrong with the point, or nothing.
  std::string add(const Json& features, Json knobs, const Json& metrics) {
    if (first_.is_null()) first_ = {{"feature", features}, {"knob", knobs}, {"metric", metrics}};
    if (std::string problem =
            mismatch("feature", features) + mismatch("knob", knobs) + mismatch("metric", metrics);
        !problem.empty())
      return problem.substr(0, problem.find('\n'));
    Json key = Json::array(), version = "original";
    for (const auto& feature : first_["feature"].items()) key.push_back(features[feature.key()]);
    if (knobs.contains("version") && knobs["version"].is_string()) {
      version = knobs["version"];
      knobs.erase("version");
    }
    auto [place, isNew] = places_.emplace(dump(key), scenarios_.size());
    if (isNew)
      scenarios_.push_back(
          {{"key", key}, {"state", "settled"}, {"calls", 0U}, {"trials", 0U}, {"fixed", true}});
    scenarios_[place->second]["candidates"].push_back(
        {{"version", version}, {"knobs", knobs}, {"metrics", metrics}});
    return {};
  }

  Json tuner() {
    Json inputs = Json::array();
    for (const auto& feature : first_["feature"].items())
      inputs.push_back({{"name", feature.key()}, {"key", true}});
    for (Json& scenario : scenarios_) {
      if (!first_["metric"].contains("time")) break;
      Json& best = *std::ranges::min_element(
          scenario["candidates"].get_ref<Json::array_t&>(), {},
          [](const Json& point) { return point["metrics"]["time"]["mean"].get<double>(); });
      best["status"] = "best";
      Json choice = {{"version", best["version"]}, {"knobs", best["knobs"]}};
      scenario["best"] = std::move(choice);
    }
    return {{"name", name_}, {"inputs", inputs}, {"scenarios", scenarios_}};
  }

private:
  std::string mismatch(const char* kind, const Json& fields) {
    for (const auto& field : first_[kind].items())
      if (!fields.contains(field.key()))
        return fmt::format("this point lacks the {} '{}', which the first has\n", kind, field.key());
    for (const auto& field : fields.items())
      if (!first_[kind].contains(field.key()))
        return fmt::format("this point has a {} '{}', which the first lacks\n", kind, field.key());
    return {};
  }

  std::string name_;
  Json first_, scenarios_ = Json::array();
  std::map<std::string, size_t> places_;
};

Json reportOf(Json tuners) { return {{"format", unsigned{reportFormat}}, {"tuners", std::move(tuners)}}; }

Json numberIn(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(' ') + 1));
  auto parses = [&](auto& number) {
    auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end();
  };
  if (std::int64_t whole = 0; parses(whole)) return whole;
  if (double real = 0; parses(real) && std::isfinite(real)) return real;
  return nullptr;
}

class XmlPoints {
public:
  explicit XmlPoints(const Document& document) : document_(document) {}

  Json read() {
    pugi::xml_parse_result result = xml_.load_buffer(document_.text.data(), document_.text.size());
    if (!result)
      throw Error(document_.at(result.offset), std::string("malformed XML: ") + result.description());
    pugi::xml_node root = xml_.document_element();
    if (std::string_view(root.name()) != "points")
      fail(root, fmt::format("operating points start with <points>, not <{}>", root.name()));
    Block block(required(root, "block"));
    for (pugi::xml_node dictionary : root.children("dictionary"))
      for (pugi::xml_node value : dictionary.children("value"))
        names_[{required(dictionary, "param_name"), dump(number(value, "numeric"))}] =
            required(value, "string");
    if (!root.child("point")) fail(root, "<points> has no <point>");
    for (pugi::xml_node point : root.children("point")) readPoint(point, block);
    return reportOf(Json::array({block.tuner()}));
  }

private:
  [[noreturn]] void fail(pugi::xml_node node, const std::string& message) const {
    throw Error(document_.at(node.offset_debug()), message);
  }

  std::string required(pugi::xml_node node, const char* attribute) const {
    if (!node.attribute(attribute)) fail(node, fmt::format("<{}> has no '{}'", node.name(), attribute));
    return node.attribute(attribute).value();
  }

  Json number(pugi::xml_node node, const char* attribute) const {
    Json value = numberIn(required(node, attribute));
    if (value.is_null())
      fail(node, fmt::format("'{}' should be a number, not '{}'", attribute, required(node, attribute)));
    return value;
  }

  void readPoint(pugi::xml_node point, Block& block) const {
    Json features = Json::object(), knobs = Json::object(), metrics = Json::object();
    for (pugi::xml_node feature : point.child("features").children("feature"))
      features[required(feature, "name")] = number(feature, "value");
    for (pugi::xml_node knob : point.child("parameters").children("parameter")) {
      std::string name = required(knob, "name"), text = required(knob, "value");
      Json value = numberIn(text);
      // A name that looks like a number stays a name where the dictionary lists it as one.
      bool isName = value.is_null() || std::ranges::any_of(names_, [&](const auto& entry) {
                      return entry.first.first == name && entry.second == text;
                    });
      auto named = names_.find({name, dump(value)});
      knobs[name] = isName ? Json(text) : named != names_.end() ? Json(named->second) : value;
    }
    for (pugi::xml_node metric : point.child("system_metrics").children("system_metric"))
      metrics[required(metric, "name")] = {
          {"mean", number(metric, "value")},
          {"deviation", metric.attribute("standard_dev") ? number(metric, "standard_dev") : Json(0)}};
    if (knobs.empty()) fail(point, "<point> has no <parameter> in <parameters>");
    if (std::string problem = block.add(features, knobs, metrics); !problem.empty()) fail(point, problem);
  }

  const Document& document_;
  pugi::xml_document xml_;
  /// By knob and number.
  std::map<std::pair<std::string, std::string>, std::string> names_;
};

void readJsonPoint(const JsonCursor& point, Block& block) {
  Json features = Json::object(), knobs = Json::object(), metrics = Json::object();
  if (std::optional<JsonCursor> given = point.find("features")) {
    for (const auto& [name, value] : given->members()) {
      value.number();
      features[name] = value.json();
    }
  }
  for (const auto& [name, value] : point["knobs"].members()) {
    if (value.json().is_structured() || value.json().is_null())
      value.fail("a knob should be a number or a string");
    knobs[name] = value.json();
  }
  for (const auto& [name, value] : point["metrics"].members()) {
    std::vector<JsonCursor> parts = value.json().is_array() ? value.elements() : std::vector{value};
    if (parts.empty() || parts.size() > 2) value.fail("a metric should be a number or [mean, deviation]");
    metrics[name] = {{"mean", parts[0].number()}, {"deviation", parts.size() > 1 ? parts[1].number() : 0}};
  }
  if (std::string problem = block.add(features, knobs, metrics); !problem.empty()) point.fail(problem);
}

}  // namespace

Json reportOfMargotXml(const Document& document) { return XmlPoints(document).read(); }

Json reportOfMargotJson(const JsonCursor& root) {
  Json tuners = Json::array();
  for (const auto& [name, points] : root.members()) {
    if (!points.json().is_array())
      points.fail(
          fmt::format("'{}' should be a list of operating points", name),
          "the file has no \"format\" and \"tuners\" as a report has, so it was read as mARGOt's JSON");
    Block block(name);
    for (const JsonCursor& point : points.elements()) readJsonPoint(point, block);
    tuners.push_back(block.tuner());
  }
  return reportOf(std::move(tuners));
}

}  // namespace weft::report
