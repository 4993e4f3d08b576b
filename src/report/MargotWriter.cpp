#include "report/MargotWriter.h"

#include <fmt/core.h>

#include <cctype>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "report/JsonCursor.h"

namespace weft::report {
namespace {

struct OperatingPoint {
  std::vector<Value> features, knobs;
  std::vector<Measure> metrics;
};

/// mARGOt makes C++ variables of the features, and a key may be any expression.
std::vector<Value> featuresOf(const Tuner& tuner, const Scenario& scenario) {
  std::vector<Value> features;
  for (const Value& key : scenario.key) {
    if (!key.number)
      throw Error(fmt::format("can't write '{}' as operating points: its key '{}' is no finite number",
                              tuner.name, key.name),
                  "mARGOt's features are numbers; --tuner NAME picks another tuner");
    std::string name;
    for (unsigned char letter : key.name)
      if (std::isalnum(letter) || (!name.empty() && name.back() != '_'))
        name += std::isalnum(letter) ? letter : '_';
    if (name.empty() || std::isdigit(name[0]) ||
        std::ranges::find(features, name, &Value::name) != features.end())
      name = fmt::format("key{}", features.size() + 1);
    features.push_back({name, key.text, key.number});
  }
  return features;
}

std::vector<OperatingPoint> operatingPointsOf(const Tuner& tuner) {
  // Every point must have every knob, so one that doesn't live in a version takes the first value seen.
  std::vector<Value> everyKnob;
  bool hasVersions = false;
  for (const Scenario& scenario : tuner.scenarios) {
    for (const Candidate& candidate : scenario.candidates) {
      hasVersions |= candidate.choice.version != "original";
      for (const Value& knob : candidate.choice.knobs)
        if (std::ranges::find(everyKnob, knob.name, &Value::name) == everyKnob.end())
          everyKnob.push_back(knob);
    }
  }
  std::vector<OperatingPoint> points;
  for (const Scenario& scenario : tuner.scenarios) {
    for (const Candidate& candidate : scenario.candidates) {
      if (candidate.metrics.empty() || candidate.status == "wrong") continue;
      OperatingPoint point{featuresOf(tuner, scenario), everyKnob, candidate.metrics};
      for (const Value& knob : candidate.choice.knobs)
        *std::ranges::find(point.knobs, knob.name, &Value::name) = knob;
      if (hasVersions || everyKnob.empty())
        point.knobs.insert(point.knobs.begin(), {"version", candidate.choice.version});
      points.push_back(std::move(point));
    }
  }
  return points;
}

Json jsonOfValue(const Value& value) {
  if (!value.number) return value.text;
  return value.text == "true" || value.text == "false" ? Json(int{*value.number != 0})
                                                       : Json::parse(value.text);
}

void appendValues(pugi::xml_node parent, const char* element, const std::vector<Value>& values) {
  for (const Value& value : values) {
    pugi::xml_node node = parent.append_child(element);
    node.append_attribute("name") = value.name.c_str();
    node.append_attribute("value") = (value.number ? dump(jsonOfValue(value)) : value.text).c_str();
  }
}

void appendDictionaries(pugi::xml_node root, const std::vector<OperatingPoint>& points) {
  std::map<std::string, std::set<std::string>> names;
  for (const OperatingPoint& point : points)
    for (const Value& knob : point.knobs)
      if (!knob.number) names[knob.name].insert(knob.text);
  for (const auto& [knob, texts] : names) {
    pugi::xml_node dictionary = root.append_child("dictionary");
    dictionary.append_attribute("param_name") = knob.c_str();
    int number = 0;
    for (const std::string& text : texts) {
      pugi::xml_node value = dictionary.append_child("value");
      value.append_attribute("string") = text.c_str();
      value.append_attribute("numeric") = number++;
    }
  }
}

Error nothingMeasured() { return Error("there are no operating points to write: no candidate was measured"); }

}  // namespace

std::string toMargotXml(const Tuner& tuner) {
  std::vector<OperatingPoint> points = operatingPointsOf(tuner);
  if (points.empty()) throw nothingMeasured();
  pugi::xml_document xml;
  pugi::xml_node root = xml.append_child("points");
  root.append_attribute("version") = "2.0";
  root.append_attribute("block") = tuner.name.c_str();
  appendDictionaries(root, points);
  for (const OperatingPoint& point : points) {
    pugi::xml_node node = root.append_child("point");
    appendValues(node.append_child("parameters"), "parameter", point.knobs);
    pugi::xml_node metrics = node.append_child("system_metrics");
    for (const Measure& measure : point.metrics) {
      pugi::xml_node metric = metrics.append_child("system_metric");
      metric.append_attribute("name") = measure.name.c_str();
      metric.append_attribute("value") = fmt::format("{}", measure.mean).c_str();
      metric.append_attribute("standard_dev") = fmt::format("{}", measure.deviation).c_str();
    }
    if (!point.features.empty()) appendValues(node.append_child("features"), "feature", point.features);
  }
  std::ostringstream text;
  xml.save(text, "  ");
  return text.str();
}

std::string toMargotJson(const Report& report) {
  Json blocks = Json::object();
  for (const Tuner& tuner : report.tuners) {
    for (const OperatingPoint& point : operatingPointsOf(tuner)) {
      Json json;
      for (const Value& feature : point.features) json["features"][feature.name] = jsonOfValue(feature);
      for (const Value& knob : point.knobs) json["knobs"][knob.name] = jsonOfValue(knob);
      for (const Measure& metric : point.metrics)
        json["metrics"][metric.name] = {metric.mean, metric.deviation};
      blocks[tuner.name].push_back(std::move(json));
    }
  }
  if (blocks.empty()) throw nothingMeasured();
  return dump(blocks, 2) + "\n";
}

}  // namespace weft::report
