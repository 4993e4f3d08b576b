// Counts the evaluations that a search needs to come within 5% of the optimum of a fully measured space.
//
//   search SEARCH SEEDS SPACE.csv
//
// A space has a heading, then a row for each allowed setting: the knobs' values, and last the time, which is
// empty where it failed. Prints the median over the seeds, and the mean microseconds of one proposal.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "tune/Search.h"

namespace {

using namespace weft::runtime;

struct MeasuredSpace {
  Domain domain;
  std::map<Point, double> times;
  std::vector<Point> points;
  double least = INFINITY;
};

MeasuredSpace readSpace(const char* path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  std::vector<std::set<double>> values(std::ranges::count(line, ','));
  std::vector<std::vector<double>> rows;
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields(line);
    std::vector<double> row;
    for (double field = 0; fields >> field;) row.push_back(field);
    if (row.size() < values.size()) continue;
    row.resize(values.size() + 1, INFINITY);
    for (size_t knob = 0; knob < values.size(); ++knob) values[knob].insert(row[knob]);
    rows.push_back(std::move(row));
  }
  MeasuredSpace space;
  for (const std::set<double>& levels : values)
    space.domain.dimensions.push_back(numericDimension({levels.begin(), levels.end()}));
  for (const std::vector<double>& row : rows) {
    Point& point = space.points.emplace_back();
    for (size_t knob = 0; knob < values.size(); ++knob)
      point.push_back(std::distance(values[knob].begin(), values[knob].find(row[knob])));
    space.times[point] = row.back();
    space.least = std::min(space.least, row.back());
  }
  return space;
}

/// From a random start. A search that ends before it gets there counts as needing the whole space.
size_t evaluationsNeeded(SearchKind kind, MeasuredSpace& space, std::uint64_t seed, size_t& proposals) {
  Random random(seed);
  space.domain.start = space.points[random.below(space.points.size())];
  std::vector<Trial> trials;
  while (std::optional<Point> point = propose(kind, space.domain, trials, random.next())) {
    ++proposals;
    double time = space.times.at(*point);
    trials.push_back({*point, std::log(time)});
    if (time <= 1.05 * space.least) return trials.size();
  }
  return space.points.size();
}

}  // namespace

int main(int count, char** words) {
  std::optional<SearchKind> kind = count == 4 ? searchNamed(words[1]) : std::nullopt;
  MeasuredSpace space = kind ? readSpace(words[3]) : MeasuredSpace();
  int seeds = kind ? std::atoi(words[2]) : 0;
  if (space.points.empty() || seeds < 1) {
    std::fputs("usage: search SEARCH SEEDS SPACE.csv\n", stderr);
    return 2;
  }
  space.domain.allows = [&](const Point& point) { return space.times.contains(point); };
  std::vector<size_t> needed(seeds);
  size_t proposals = 0;
  std::clock_t began = std::clock();
  for (int seed = 0; seed < seeds; ++seed) needed[seed] = evaluationsNeeded(*kind, space, seed, proposals);
  double microseconds = 1e6 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  std::ranges::sort(needed);
  std::printf("%g %.0f\n", static_cast<double>(needed[(seeds - 1) / 2] + needed[seeds / 2]) / 2,
              microseconds / static_cast<double>(proposals));
}
