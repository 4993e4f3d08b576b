// The C API of weft/job.h.
#include <algorithm>
#include <cmath>

#include "mpi/JobReport.h"
#include "trace/Attachment.h"
#include "tune/Process.h"
#include "tune/Unseen.h"

namespace weft::runtime {
namespace {

/// Ends the job along the tree: word that all ranks are done goes up, rank 0's wishes come down, and the
/// reports go up.
class Departure {
public:
  explicit Departure(Job& job) : job_(job), children_(job.children()) {}

  void run() {
    using enum Message::Kind;
    job_.beginLeaving();
    job_.send(children_, {Leaving});
    job_.send(job_.parent(), {Leaving});
    for (size_t done = 0; done < children_.size(); ++done) await(Done);
    job_.send(job_.parent(), {Done});

    const bool wantsTuners = !settings().reportPath.empty(),
               wantsProfile = trace::buffer && !trace::isBufferPrivate;
    const Message close = job_.rank() == 0
                              ? Message{Close, 0, {wantsTuners ? 1.0 : 0.0, wantsProfile ? 1.0 : 0.0}}
                              : await(Close);
    job_.send(children_, close);
    linger();
    JobReport report(job_, close.numbers.at(0) > 0, close.numbers.at(1) > 0);
    for (size_t done = 0; done < children_.size(); ++done) report.absorb(await(Report).text);
    job_.send(job_.parent(), {.kind = Report, .text = report.text()});
    job_.end();
    if (job_.rank() == 0) report.deliver();
    writesReport = false;
  }

private:
  /// Ranks that are still at work may need this one to pass on news, or to go on with a race that it leads.
  static void linger() {
    forEachTuner([](Tuner& tuner) {
      if (!tuner.context().ranks) return;
      tuner.tick(tuner.readClock());
      tuner.context().ranks->linger();
    });
  }

  Message await(Message::Kind kind) {
    for (const double began = systemSeconds();; pauseAfter(systemSeconds() - began)) {
      std::ranges::move(job_.collect(0), std::back_inserter(unread_));
      if (const auto found = std::ranges::find(unread_, kind, &Message::kind); found != unread_.end()) {
        Message message = std::move(*found);
        unread_.erase(found);
        return message;
      }
      linger();
    }
  }

  Job& job_;
  std::vector<int> children_;
  std::vector<Message> unread_;
};

}  // namespace
}  // namespace weft::runtime

using namespace weft::runtime;

void weft_job_join(const weft_transport* transport) {
  unseen([&] {
    Job::ofProcess().join(*transport);
    writesReport = transport->rank == 0;
    weft::trace::nameRank(transport->rank);
    pthread_atfork(nullptr, nullptr, [] { Job::ofProcess().end(); });
  });
}

void weft_job_leave() {
  if (Job::ofProcess().isActive()) unseen([] { Departure(Job::ofProcess()).run(); });
}

void weft_job_sent(weft_word bytes) { Job::ofProcess().noteProgramSent(bytes); }

void weft_share_search(weft_tuner* tuner) { tuner->description.options.sharesSearch = true; }

void weft_keep_in_step(weft_tuner* tuner, double patience) {
  if (patience <= 0 || !std::isfinite(patience))
    return tuner->description.complain("its patience is no time above zero");
  tuner->description.options.keepsInStep = true;
  tuner->description.options.patience = patience;
}
