#include "tune/Store.h"

#include <link.h>
#include <sys/stat.h>
#include <algorithm>
#include <cstring>

#include "mpi/Job.h"
#include "tune/Settings.h"

namespace weft::runtime {
namespace {

/// The file is read at a site's first call, so it keeps only the scenarios that took the most time.
constexpr size_t mostSavedScenarios = 512;
constexpr std::uint64_t mostFolderBytes = 64 << 20;

std::string identityOfCode(const Description& description) {
  if (!description.identity.empty()) return description.identity;
  struct stat status{};
  stat(moduleHolding(description.site).c_str(), &status);
  return std::to_string(status.st_size) + " " + std::to_string(status.st_mtim.tv_sec) + "." +
         std::to_string(status.st_mtim.tv_nsec);
}

std::string fileNameOf(const Description& description) {
  std::string facts;
  auto add = [&](const auto&... texts) { ((facts += texts, facts += '\0'), ...); };
  auto addNumbers = [&](auto... numbers) { (add(std::to_string(numbers)), ...); };
  add(processorIdentity(), identityOfCode(description), description.name);
  const Options& options = description.options;
  addNumbers(weft_cpu_cores(), description.keyCount, options.check, options.measureApart,
             static_cast<int>(description.search));
  if (options.keepsInStep) addNumbers(Job::of(description).size());
  for (const Input& input : description.inputs) add(input.name, std::to_string(input.type));
  for (const Version& version : description.versions) add(version.name);
  for (const Metric& metric : description.metrics) add(metric.name);
  for (size_t knob = 0; knob < description.knobs.size(); ++knob) {
    const Axis& axis = description.space.axes[knob];
    add(description.knobs[knob].name);
    addNumbers(axis.size(), axis.at(0), axis.at(axis.size() - 1), description.space.initial[knob]);
  }
  for (const Goal& goal : description.states) {
    addNumbers(goal.maximize, goal.geometric);
    for (const Term& term : goal.terms) add(term.field.name, std::to_string(term.coefficient));
  }
  return digest(facts) + ".json";
}

void keepBusiest(Knowledge& knowledge) {
  if (knowledge.scenarios.size() <= mostSavedScenarios) return;
  std::vector<std::pair<double, std::uint64_t>> ranked;
  ranked.reserve(knowledge.scenarios.size());
  for (const auto& [key, record] : knowledge.scenarios) ranked.emplace_back(-record.seconds, key);
  std::ranges::sort(ranked);
  for (size_t at = mostSavedScenarios; at < ranked.size(); ++at) knowledge.scenarios.erase(ranked[at].second);
}

}  // namespace

std::string moduleHolding(const void* address) {
  struct Question {
    ElfW(Addr) address;
    const char* path = "";
  } question{reinterpret_cast<ElfW(Addr)>(address)};
  // Unlike dladdr, this doesn't wait for a thread that is inside dlopen.
  auto look = [](dl_phdr_info* module, size_t, void* data) {
    auto& asked = *static_cast<Question*>(data);
    for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum))
      if (segment.p_type == PT_LOAD && asked.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        asked.path = module->dlpi_name;
    return 0;
  };
  dl_iterate_phdr(look, &question);
  return *question.path ? question.path : "/proc/self/exe";
}

Store::Store(const Description& description, std::vector<std::string>& notes)
    : description_(description), notes_(notes) {
  if (settings().mode == Mode::Off) return;
  std::string problem;
  folder_ = CacheFolder::open("knowledge", &problem);
  if (folder_) file_ = fileNameOf(description);
  if (!problem.empty()) note(problem);
}

void Store::note(const std::string& text) const {
  if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(text);
}

Knowledge Store::load() const {
  if (!folder_) return {};
  CacheFolder::Entry entry = folder_->read(file_, knowledgeFormat);
  std::string path = "'" + folder_->path() + "/" + file_ + "'";
  if (entry.status == CacheFolder::Status::Good)
    if (std::optional<Knowledge> knowledge = decodeKnowledge(description_, entry.bytes))
      return *std::move(knowledge);
  if (entry.status == CacheFolder::Status::Newer)
    note(path + " is from a newer weft, so it is neither read nor replaced");
  else if (entry.status != CacheFolder::Status::Missing)
    note(path + " is damaged, so tuning starts afresh");
  return {};
}

bool Store::save(Knowledge news) const {
  if (!folder_) return false;
  CacheFolder::Lock lock(*folder_);
  Knowledge knowledge = load();
  bool isNew = knowledge.scenarios.empty();
  knowledge.balance = news.balance;
  for (auto& [key, record] : news.scenarios) knowledge.scenarios[key].absorb(std::move(record));
  keepBusiest(knowledge);

  if (folder_->write(file_, knowledgeFormat, encodeKnowledge(description_, knowledge))) {
    if (isNew) folder_->trim(mostFolderBytes);
    return true;
  }
  if (errno != EEXIST) note("knowledge can't be saved in '" + folder_->path() + "': " + std::strerror(errno));
  return false;
}

}  // namespace weft::runtime
