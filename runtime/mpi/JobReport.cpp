#include "mpi/JobReport.h"

#include <algorithm>

#include "mpi/JobProfile.h"
#include "tune/Process.h"

namespace weft::runtime {
namespace {

/// A tuner's report, with what merging needs: each scenario's "authority", and how many ranks made each
/// "choice".
Json partOf(const Tuner& tuner) {
  Json part = Json::parse(reportOf(tuner));
  auto json = part["scenarios"].begin();
  for (const Scenario& scenario : tuner.scenarios()) {
    const Json& best = json->at("best");
    const std::string choice = textOf({best.at("version"), best.at("knobs")});
    (*json)["choice"] = choice;
    (*json)["choices"][choice] = 1;
    (*json++)["authority"] = tuner.context().ranks ? tuner.context().ranks->authorityOver(scenario) : 1;
  }
  return part;
}

void addCounts(Json& to, const Json& from, std::initializer_list<const char*> names) {
  for (const char* name : names)
    to[name] = to.value(name, std::uint64_t{0}) + from.value(name, std::uint64_t{0});
}

/// Merges the elements that agree in `field`, and appends the others.
void mergeLists(Json& to, Json& from, const char* field, void (*merge)(Json&, Json&)) {
  std::map<std::string, size_t> places;
  for (size_t at = 0; at < to.size(); ++at) places.emplace(textOf(to[at].at(field)), at);
  for (Json& element : from) {
    if (const auto same = places.find(textOf(element.at(field))); same != places.end())
      merge(to[same->second], element);
    else
      to.push_back(std::move(element));
  }
}

void mergeScenarios(Json& to, Json& from) {
  if (from["authority"] > to["authority"]) std::swap(to, from);
  addCounts(to, from, {"calls", "trials", "guard_failures"});
  for (const auto& choice : from["choices"].items())
    addCounts(to["choices"], from["choices"], {choice.key().c_str()});
}

void mergeTuners(Json& to, Json& from) {
  addCounts(to, from, {"untuned_calls", "guard_failures"});
  to["knowledge_kept"] = to["knowledge_kept"] == true && from["knowledge_kept"] == true;
  for (const Json& note : from["notes"])
    if (std::find(to["notes"].begin(), to["notes"].end(), note) == to["notes"].end())
      to["notes"].push_back(note);
  mergeLists(to["scenarios"], from["scenarios"], "key", mergeScenarios);
}

void countRanks(Json& scenario) {
  std::uint64_t ranks = 0;
  for (const Json& count : scenario["choices"]) ranks += count.get<std::uint64_t>();
  const Json agreeing = scenario["choices"][scenario["choice"].get<std::string>()];
  scenario["ranks"] = ranks;
  scenario["ranks_agreeing"] = agreeing;
  for (const char* name : {"choice", "choices", "authority"}) scenario.erase(name);
}

}  // namespace

JobReport::JobReport(Job& job, bool withTuners, bool withProfile) {
  const Job::Traffic own = job.ownTraffic(), program = job.programTraffic();
  all_ = {{"job",
           {{"ranks", 1},
            {"tuning_messages", own.messages},
            {"tuning_bytes", own.bytes},
            {"mpi_messages", program.messages},
            {"mpi_bytes", program.bytes}}},
          {"tuners", Json::array()},
          {"profiles", Json::array()}};
  if (withTuners) forEachTuner([&](Tuner& tuner) { all_["tuners"].push_back(partOf(tuner)); });
  if (Json profile = withProfile ? profileToSend(job.rank()) : Json(); !profile.is_null())
    all_["profiles"].push_back(std::move(profile));
}

void JobReport::absorb(const std::string& text) {
  Json other = Json::parse(text);
  addCounts(all_["job"], other["job"],
            {"ranks", "tuning_messages", "tuning_bytes", "mpi_messages", "mpi_bytes"});
  mergeLists(all_["tuners"], other["tuners"], "name", mergeTuners);
  for (Json& profile : other["profiles"]) addProfile(all_["profiles"], std::move(profile));
}

void JobReport::deliver() {
  for (const Json& profile : all_["profiles"]) receiveProfile(profile);
  if (settings().reportPath.empty()) return;
  for (Json& tuner : all_["tuners"])
    for (Json& scenario : tuner["scenarios"]) countRanks(scenario);
  writeReport(textOf({{"format", 1}, {"job", all_["job"]}, {"tuners", all_["tuners"]}}) + "\n");
}

}  // namespace weft::runtime
