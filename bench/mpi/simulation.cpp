// Runs libweft's own tuners and protocol for any number of ranks, in one process and on one simulated clock.
// All ranks make a call in each step, and a message arrives in the step after it was sent.
//
// Prints the steps until all ranks have settled, the messages and bytes for each rank, the most messages that
// one rank sent, how many times as slow as the best the winner is, and how many ranks chose another.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>
#include <string>
#include <vector>

#include "mpi/Job.h"
#include "tune/Tuner.h"

namespace {

using namespace weft::runtime;

double now = 0;
std::uint64_t step = 0;

struct Letter {
  int from;
  std::uint64_t sentAt;
  std::string bytes;
};

struct Rank {
  int number = 0;
  double slowness = 1;
  std::deque<Letter> inbox;
  std::string read;
  Job job;
  weft_tuner described;
  std::optional<Tuner> tuner;
  Lane* lane = nullptr;
};

std::deque<Rank> ranks;

void send(void* state, int to, const void* bytes, int count) {
  ranks[to].inbox.push_back({static_cast<Rank*>(state)->number,
                             step,
                             {static_cast<const char*>(bytes), static_cast<size_t>(count)}});
}

int receive(void* state, int* from, const void** bytes) {
  Rank& rank = *static_cast<Rank*>(state);
  if (rank.inbox.empty() || rank.inbox.front().sentAt == step) return -1;
  *from = rank.inbox.front().from;
  rank.read = std::move(rank.inbox.front().bytes);
  rank.inbox.pop_front();
  *bytes = rank.read.data();
  return static_cast<int>(rank.read.size());
}

/// 1,000 settings that take from 10 ms to about three times that.
double secondsOf(const Setting& knobs) {
  return 0.01 *
         (1 + 0.12 * std::abs(knobs[0] - 7) + 0.08 * std::abs(knobs[1] - 3) + 0.06 * std::abs(knobs[2] - 6));
}

void start(Rank& rank, int size) {
  rank.job.join({rank.number, size, WEFT_ON_ANY_THREAD, &rank, send, receive});
  for (const char* name : {"a", "b", "c"})
    weft_add_knob(&rank.described, name, WEFT_INT, weft_linear(0, 9, 1), 0);
  weft_set_clock(&rank.described, [] { return now; });
  weft_share_search(&rank.described);
  rank.described.description.job = &rank.job;
  rank.described.description.finish();
  rank.tuner.emplace(rank.described.description);
  rank.lane = &rank.tuner->scenarioFor({})->addLane(*rank.tuner);
}

/// Returns how long it took.
double call(Rank& rank, double noise) {
  rank.tuner->tick(now);
  const Plan plan = rank.tuner->plan(*rank.lane, {});
  const double seconds = secondsOf(plan.candidate->configuration.knobs) * rank.slowness * noise;
  if (plan.measures()) rank.lane->scenario.finish(rank.lane, plan, {.sample = {&seconds, 1}});
  return seconds;
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  const int size = std::stoi(words[1]), seed = std::stoi(words[2]);
  std::mt19937 random(seed);
  std::lognormal_distribution<double> noise(0, 0.05), speeds(0, 0.1);
  now = seed;
  for (int number = 0; number < size; ++number) {
    Rank& rank = ranks.emplace_back();
    rank.number = number;
    rank.slowness = speeds(random);
    start(rank, size);
  }
  while (!std::ranges::all_of(ranks, [](const Rank& rank) { return rank.tuner->settled(); })) {
    double longest = 0;
    for (Rank& rank : ranks) longest = std::max(longest, call(rank, noise(random)));
    now += longest;
    ++step;
  }
  const Configuration& winner = ranks.front().lane->scenario.best().configuration;
  double messages = 0, bytes = 0, most = 0, dissenters = 0;
  for (Rank& rank : ranks) {
    const Job::Traffic traffic = rank.job.ownTraffic();
    messages += static_cast<double>(traffic.messages);
    bytes += static_cast<double>(traffic.bytes);
    most = std::max(most, static_cast<double>(traffic.messages));
    dissenters += rank.lane->scenario.best().configuration != winner;
  }
  std::printf("%.0f %f %f %.0f %f %.0f\n", static_cast<double>(step), messages / size, bytes / size, most,
              secondsOf(winner.knobs) / 0.01, dissenters);
}
