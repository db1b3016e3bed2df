//go:build !mpi

package cluster

// Supported reports whether this build can join an MPI job.
const Supported = false

func connect() communicator { return nil }
