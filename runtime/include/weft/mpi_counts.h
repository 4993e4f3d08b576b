/* Part of weft/mpi.h. For each of MPI's functions that sends, weft_MPI_NAME calls it and counts the message.
 * A collective is one message, of the bytes that this rank contributes. */
#ifndef WEFT_MPI_COUNTS_H
#define WEFT_MPI_COUNTS_H

#pragma GCC system_header

WEFT_MPI_ weft_word weft_mpi_bytes_(weft_integer count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return (weft_word)(count * size);
}

/* The elements for all receivers: `counts` has each one's, or else they all get `count`. */
WEFT_MPI_ weft_integer weft_mpi_for_all_(MPI_Comm comm, const int* counts, int count) {
  weft_integer total = 0;
  int is_between, size;
  PMPI_Comm_test_inter(comm, &is_between);
  (is_between ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &size);
  if (!counts) return (weft_integer)count * size;
  while (size > 0) total += counts[--size];
  return total;
}

WEFT_MPI_ int weft_mpi_rank_(MPI_Comm comm) {
  int rank;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

WEFT_MPI_ int weft_mpi_is_root_(MPI_Comm comm, int root) {
  int is_between;
  PMPI_Comm_test_inter(comm, &is_between);
  return root == (is_between ? MPI_ROOT : weft_mpi_rank_(comm));
}

#define WEFT_SPREAD_(...) __VA_ARGS__
#define WEFT_COUNTED_(name, parameters, arguments, is_sent, bytes) \
  WEFT_MPI_ int weft_MPI_##name parameters {                       \
    const int status = MPI_##name arguments;                       \
    if (status == MPI_SUCCESS && (is_sent)) weft_job_sent(bytes);  \
    return status;                                                 \
  }
/* The function, and its twin that doesn't block. */
#define WEFT_COUNTED_PAIR_(name, twin, parameters, arguments, is_sent, bytes)                              \
  WEFT_COUNTED_(name, parameters, arguments, is_sent, bytes)                                               \
  WEFT_COUNTED_(twin, (WEFT_SPREAD_ parameters, MPI_Request * request), (WEFT_SPREAD_ arguments, request), \
                is_sent, bytes)

#define WEFT_OUT_ const void *out, int count, MPI_Datatype type
#define WEFT_IN_ void *in, int in_count, MPI_Datatype in_type
#define WEFT_OUT_EACH_ const void *out, const int *counts, const int *places, MPI_Datatype type
#define WEFT_IN_EACH_ void *in, const int *in_counts, const int *in_places, MPI_Datatype in_type
#define WEFT_SENT_(count) weft_mpi_bytes_(count, type)
/* With MPI_IN_PLACE, the receiving side says what is sent. */
#define WEFT_SENT_OR_(count, in_count) \
  (out == MPI_IN_PLACE ? weft_mpi_bytes_(in_count, in_type) : WEFT_SENT_(count))

#define WEFT_SEND_(name, twin)                                                \
  WEFT_COUNTED_PAIR_(name, twin, (WEFT_OUT_, int to, int tag, MPI_Comm comm), \
                     (out, count, type, to, tag, comm), to != MPI_PROC_NULL, WEFT_SENT_(count))
WEFT_SEND_(Send, Isend)
WEFT_SEND_(Bsend, Ibsend)
WEFT_SEND_(Ssend, Issend)
WEFT_SEND_(Rsend, Irsend)
WEFT_COUNTED_(Sendrecv,
              (WEFT_OUT_, int to, int tag, WEFT_IN_, int from, int in_tag, MPI_Comm comm, MPI_Status* got),
              (out, count, type, to, tag, in, in_count, in_type, from, in_tag, comm, got),
              to != MPI_PROC_NULL, WEFT_SENT_(count))
WEFT_COUNTED_(Sendrecv_replace,
              (void* data, int count, MPI_Datatype type, int to, int tag, int from, int in_tag, MPI_Comm comm,
               MPI_Status* got),
              (data, count, type, to, tag, from, in_tag, comm, got), to != MPI_PROC_NULL, WEFT_SENT_(count))

WEFT_COUNTED_(Put, (WEFT_OUT_, int to, MPI_Aint at, int in_count, MPI_Datatype in_type, MPI_Win window),
              (out, count, type, to, at, in_count, in_type, window), to != MPI_PROC_NULL, WEFT_SENT_(count))
WEFT_COUNTED_(Get,
              (void* in, int count, MPI_Datatype type, int from, MPI_Aint at, int out_count,
               MPI_Datatype out_type, MPI_Win window),
              (in, count, type, from, at, out_count, out_type, window), from != MPI_PROC_NULL,
              WEFT_SENT_(count))
WEFT_COUNTED_(Accumulate,
              (WEFT_OUT_, int to, MPI_Aint at, int in_count, MPI_Datatype in_type, MPI_Op op, MPI_Win window),
              (out, count, type, to, at, in_count, in_type, op, window), to != MPI_PROC_NULL,
              WEFT_SENT_(count))

#define WEFT_REDUCTION_(name, twin)                                                                       \
  WEFT_COUNTED_PAIR_(name, twin,                                                                          \
                     (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
                     (out, in, count, type, op, comm), 1, WEFT_SENT_(count))
WEFT_REDUCTION_(Allreduce, Iallreduce)
WEFT_REDUCTION_(Scan, Iscan)
WEFT_REDUCTION_(Exscan, Iexscan)
WEFT_COUNTED_PAIR_(Reduce, Ireduce,
                   (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, int root,
                    MPI_Comm comm),
                   (out, in, count, type, op, root, comm), root >= 0, WEFT_SENT_(count))
WEFT_COUNTED_PAIR_(Barrier, Ibarrier, (MPI_Comm comm), (comm), 1, 0)
WEFT_COUNTED_PAIR_(Bcast, Ibcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm comm),
                   (data, count, type, root, comm), weft_mpi_is_root_(comm, root), WEFT_SENT_(count))
WEFT_COUNTED_PAIR_(Gather, Igather, (WEFT_OUT_, WEFT_IN_, int root, MPI_Comm comm),
                   (out, count, type, in, in_count, in_type, root, comm), root >= 0,
                   WEFT_SENT_OR_(count, in_count))
WEFT_COUNTED_PAIR_(Gatherv, Igatherv, (WEFT_OUT_, WEFT_IN_EACH_, int root, MPI_Comm comm),
                   (out, count, type, in, in_counts, in_places, in_type, root, comm), root >= 0,
                   WEFT_SENT_OR_(count, in_counts[root]))
WEFT_COUNTED_PAIR_(Scatter, Iscatter, (WEFT_OUT_, WEFT_IN_, int root, MPI_Comm comm),
                   (out, count, type, in, in_count, in_type, root, comm), weft_mpi_is_root_(comm, root),
                   WEFT_SENT_(weft_mpi_for_all_(comm, WEFT_NULL, count)))
WEFT_COUNTED_PAIR_(Scatterv, Iscatterv, (WEFT_OUT_EACH_, WEFT_IN_, int root, MPI_Comm comm),
                   (out, counts, places, type, in, in_count, in_type, root, comm),
                   weft_mpi_is_root_(comm, root), WEFT_SENT_(weft_mpi_for_all_(comm, counts, 0)))
WEFT_COUNTED_PAIR_(Allgather, Iallgather, (WEFT_OUT_, WEFT_IN_, MPI_Comm comm),
                   (out, count, type, in, in_count, in_type, comm), 1, WEFT_SENT_OR_(count, in_count))
WEFT_COUNTED_PAIR_(Allgatherv, Iallgatherv, (WEFT_OUT_, WEFT_IN_EACH_, MPI_Comm comm),
                   (out, count, type, in, in_counts, in_places, in_type, comm), 1,
                   WEFT_SENT_OR_(count, in_counts[weft_mpi_rank_(comm)]))
WEFT_COUNTED_PAIR_(Alltoall, Ialltoall, (WEFT_OUT_, WEFT_IN_, MPI_Comm comm),
                   (out, count, type, in, in_count, in_type, comm), 1,
                   WEFT_SENT_OR_(weft_mpi_for_all_(comm, WEFT_NULL, count),
                                 weft_mpi_for_all_(comm, WEFT_NULL, in_count)))
WEFT_COUNTED_PAIR_(Alltoallv, Ialltoallv, (WEFT_OUT_EACH_, WEFT_IN_EACH_, MPI_Comm comm),
                   (out, counts, places, type, in, in_counts, in_places, in_type, comm), 1,
                   WEFT_SENT_OR_(weft_mpi_for_all_(comm, counts, 0), weft_mpi_for_all_(comm, in_counts, 0)))

#endif
