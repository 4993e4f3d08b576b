/* Joins an MPI job's ranks for tuning: call weft_MPI_Init or weft_MPI_Init_thread in place of MPI's own.
 *
 * MPI libraries differ in their binary interface, so this transport is compiled with the program and libweft
 * knows nothing of MPI. It has a communicator of its own, and calls only PMPI functions, so that profiling
 * tools see the program's messages and no others. */
#ifndef WEFT_MPI_H
#define WEFT_MPI_H

#include <mpi.h>

#include "job.h"

#pragma GCC system_header

#define WEFT_MPI_ static __inline__ __attribute__((__unused__))

/* A message on its way; its bytes follow. */
typedef struct weft_mpi_parcel_ {
  struct weft_mpi_parcel_* next;
  MPI_Request request;
} weft_mpi_parcel_;

typedef struct weft_mpi_ {
  MPI_Comm comm;
  weft_mpi_parcel_ *sent, *arriving, *arrived;
  int from, count;
  unsigned polls;
} weft_mpi_;

WEFT_MPI_ weft_mpi_parcel_* weft_mpi_new_parcel_(weft_mpi_* mpi, int count) {
  void* parcel = __builtin_malloc(sizeof(weft_mpi_parcel_) + (weft_size)count);
  /* Other ranks may be waiting for it. */
  if (!parcel) PMPI_Comm_call_errhandler(mpi->comm, MPI_ERR_NO_MEM);
  return (weft_mpi_parcel_*)parcel;
}

/* A synchronous send ends only once it is received, which tells when nothing is left under way. */
WEFT_MPI_ void weft_mpi_send_(void* state, int to, const void* bytes, int count) {
  weft_mpi_* mpi = (weft_mpi_*)state;
  weft_mpi_parcel_* parcel = weft_mpi_new_parcel_(mpi, count);
  __builtin_memcpy(parcel + 1, bytes, (weft_size)count);
  PMPI_Issend(parcel + 1, count, MPI_BYTE, to, 0, mpi->comm, &parcel->request);
  parcel->next = mpi->sent;
  mpi->sent = parcel;
}

WEFT_MPI_ void weft_mpi_free_delivered_(weft_mpi_* mpi) {
  weft_mpi_parcel_ **link = &mpi->sent, *parcel;
  int done;
  while ((parcel = *link)) {
    PMPI_Test(&parcel->request, &done, MPI_STATUS_IGNORE);
    if (done) {
      *link = parcel->next;
      __builtin_free(parcel);
    } else {
      link = &parcel->next;
    }
  }
}

WEFT_MPI_ int weft_mpi_receive_(void* state, int* from, const void** bytes) {
  weft_mpi_* mpi = (weft_mpi_*)state;
  int found = 0, tries;
  if (++mpi->polls % 64 == 0) weft_mpi_free_delivered_(mpi);
  if (!mpi->arriving) {
    MPI_Message message;
    MPI_Status status;
    /* The first probe may only take the message off the network. */
    for (tries = 0; tries < 2 && !found; ++tries)
      PMPI_Improbe(MPI_ANY_SOURCE, 0, mpi->comm, &found, &message, &status);
    if (!found) return -1;
    PMPI_Get_count(&status, MPI_BYTE, &mpi->count);
    mpi->from = status.MPI_SOURCE;
    mpi->arriving = weft_mpi_new_parcel_(mpi, mpi->count);
    PMPI_Imrecv(mpi->arriving + 1, mpi->count, MPI_BYTE, &message, &mpi->arriving->request);
  }
  PMPI_Test(&mpi->arriving->request, &found, MPI_STATUS_IGNORE);
  if (!found) return -1;
  __builtin_free(mpi->arrived);
  mpi->arrived = mpi->arriving;
  mpi->arriving = WEFT_NULL;
  *from = mpi->from;
  *bytes = mpi->arrived + 1;
  return mpi->count;
}

/* MPI_Finalize runs this first, whoever calls it, since it deletes the attributes of MPI_COMM_SELF. */
WEFT_MPI_ int weft_mpi_leave_(MPI_Comm self, int key, void* state, void* unused) {
  weft_mpi_* mpi = (weft_mpi_*)state;
  MPI_Request everyone = MPI_REQUEST_NULL;
  const void* late;
  int from, done = 0;
  (void)self, (void)key, (void)unused;
  weft_job_leave();
  /* Each rank takes what still comes until all have had their own messages taken. */
  while (!done || mpi->arriving) {
    weft_mpi_receive_(mpi, &from, &late);
    weft_mpi_free_delivered_(mpi);
    if (done || mpi->sent) continue;
    if (everyone == MPI_REQUEST_NULL) PMPI_Ibarrier(mpi->comm, &everyone);
    PMPI_Test(&everyone, &done, MPI_STATUS_IGNORE);
  }
  __builtin_free(mpi->arrived);
  return PMPI_Comm_free(&mpi->comm);
}

/* For a program that has MPI initialized by a library. All ranks must call it. */
WEFT_MPI_ void weft_mpi_join(void) {
  static weft_mpi_ mpi;
  weft_transport transport;
  int level, key;
  PMPI_Comm_dup(MPI_COMM_WORLD, &mpi.comm);
  PMPI_Comm_set_errhandler(mpi.comm, MPI_ERRORS_ARE_FATAL);
  PMPI_Comm_rank(mpi.comm, &transport.rank);
  PMPI_Comm_size(mpi.comm, &transport.size);
  PMPI_Query_thread(&level);
  transport.threads = level == MPI_THREAD_MULTIPLE     ? WEFT_ON_ANY_THREAD
                      : level == MPI_THREAD_SERIALIZED ? WEFT_ON_NO_THREAD
                                                       : WEFT_ON_JOINING_THREAD;
  transport.state = &mpi;
  transport.send = weft_mpi_send_;
  transport.receive = weft_mpi_receive_;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, weft_mpi_leave_, &key, WEFT_NULL);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, &mpi);
  PMPI_Comm_free_keyval(&key);
  weft_job_join(&transport);
}

WEFT_MPI_ int weft_mpi_joined_(int status) {
  if (status == MPI_SUCCESS) weft_mpi_join();
  return status;
}

WEFT_MPI_ int weft_MPI_Init(int* argc, char*** argv) { return weft_mpi_joined_(MPI_Init(argc, argv)); }

WEFT_MPI_ int weft_MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return weft_mpi_joined_(MPI_Init_thread(argc, argv, required, provided));
}

#include "mpi_counts.h"

#endif
