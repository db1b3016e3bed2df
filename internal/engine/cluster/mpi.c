//go:build mpi

// Every collective is started without blocking, and awaited while listening for
// ranks that have left. So a rank that fails alone never hangs the others.

#include <limits.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include "mpishim.h"

static MPI_Comm work, control;
static int rank, size;

// begun counts this rank's collectives on work. Each rank that leaves tells the
// others its count, and no collective beyond the least of those can complete.
static long long begun, possible = LLONG_MAX;
static int notices;

void shim_start(int *rank_out, int *size_out) {
	int provided;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	MPI_Comm_dup(MPI_COMM_WORLD, &work);
	MPI_Comm_dup(MPI_COMM_WORLD, &control);
	MPI_Comm_rank(work, &rank);
	MPI_Comm_size(work, &size);
	*rank_out = rank;
	*size_out = size;
}

static void take_notice(void) {
	int waiting;
	long long theirs;
	MPI_Iprobe(MPI_ANY_SOURCE, 0, control, &waiting, MPI_STATUS_IGNORE);
	if (!waiting) return;
	MPI_Recv(&theirs, 1, MPI_LONG_LONG, MPI_ANY_SOURCE, 0, control, MPI_STATUS_IGNORE);
	notices++;
	if (theirs < possible) possible = theirs;
}

// await returns 0 if the request can never complete. It yields the core, since
// the rank that it waits for may need it.
static int await(MPI_Request *request) {
	begun++;
	for (int polls = 1; begun <= possible; polls++) {
		int done;
		MPI_Test(request, &done, MPI_STATUS_IGNORE);
		if (done) return 1;
		if (polls % 32 == 0) {
			take_notice();
			sched_yield();
		}
	}
	return 0;
}

int shim_reduce(double *v, int count, int largest) {
	MPI_Request request;
	MPI_Iallreduce(MPI_IN_PLACE, v, count, MPI_DOUBLE, largest ? MPI_MAX : MPI_SUM, work, &request);
	return await(&request);
}

int shim_broadcast(void *bytes, int count, int from) {
	MPI_Request request;
	MPI_Ibcast(bytes, count, MPI_BYTE, from, work, &request);
	return await(&request);
}

void shim_leave(void) {
	MPI_Request sends[size];
	for (int to = 0; to < size; to++) MPI_Isend(&begun, 1, MPI_LONG_LONG, to, 0, control, &sends[to]);
	// A rank may wait here for the whole job, and must leave its core to those that work.
	while (take_notice(), notices < size) {
		usleep(500);
	}
	MPI_Waitall(size, sends, MPI_STATUSES_IGNORE);
	// The ranks are together again, but work may hold a collective that will never end.
	work = control;
	possible = LLONG_MAX;
}

void shim_stop(void) { MPI_Finalize(); }
