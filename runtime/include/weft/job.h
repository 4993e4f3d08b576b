/* Lets the processes of a job tune together, over any transport. weft/mpi.h is the one for MPI, and
 * docs/mpi.md is the manual. Like tune.h, this file is C89 and C++11. */
#ifndef WEFT_JOB_H
#define WEFT_JOB_H

#include "tune.h"

/* Where libweft may use a transport, besides inside weft_job_sent and weft_job_leave. */
enum { WEFT_ON_NO_THREAD, WEFT_ON_JOINING_THREAD, WEFT_ON_ANY_THREAD };

/* Neither function may wait for another rank. They are never called at the same time. Messages from one rank
 * to another arrive in order. */
typedef struct weft_transport {
  int rank, size, threads;
  void* state;
  /* The bytes are the caller's again afterwards. */
  void (*send)(void* state, int to, const void* bytes, int count);
  /* Returns the size of the next message, or -1 if there is none yet. Its bytes last until the next call. */
  int (*receive)(void* state, int* from, const void** bytes);
} weft_transport;

/* Every rank joins once, before the tuned sites run. */
WEFT_API void weft_job_join(const weft_transport* transport);
/* Waits for all ranks to leave, and has rank 0 write the report. The transport is not used afterwards. */
WEFT_API void weft_job_leave(void);
/* The program has sent a message of its own: for the metrics "mpi_messages" and "mpi_bytes". */
WEFT_API void weft_job_sent(weft_word bytes);

/* These are for a site's `describe`. */

/* The ranks share out the candidates, pool their samples and agree on the result. None waits for another. */
WEFT_API void weft_share_search(weft_tuner* tuner);
/* All ranks run the same choice at their n-th call, and the worst rank's sample counts. A rank waits for the
 * others for `patience` seconds more than its last step took. */
WEFT_API void weft_keep_in_step(weft_tuner* tuner, double patience);

#endif
