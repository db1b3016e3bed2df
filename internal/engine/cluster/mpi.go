//go:build mpi

package cluster

/*
#cgo pkg-config: ompi-c
#include <stdlib.h>
#include "mpishim.h"
*/
import "C"

import (
	"slices"
	"unsafe"
)

// Supported reports whether this build can join an MPI job.
const Supported = true

// pieceBytes bounds one message, and so the staging buffer.
const pieceBytes = 8 << 20

// mpi is the job's communicator. Messages are staged in C memory, because MPI keeps
// hold of the buffer of a collective that is abandoned.
type mpi struct {
	rank, size int
	staging    unsafe.Pointer
	abandoned  bool
}

func connect() communicator {
	var rank, size C.int
	C.shim_start(&rank, &size)
	return &mpi{rank: int(rank), size: int(size), staging: C.malloc(pieceBytes)}
}

func (m *mpi) Rank() int       { return m.rank }
func (m *mpi) Size() int       { return m.size }
func (m *mpi) Sum(v []float64) { m.reduce(v, 0) }
func (m *mpi) Max(v []float64) { m.reduce(v, 1) }

func (m *mpi) reduce(v []float64, largest C.int) {
	for piece := range slices.Chunk(v, pieceBytes/8) {
		m.require(!m.abandoned)
		staged := unsafe.Slice((*float64)(m.staging), len(piece))
		copy(staged, piece)
		m.require(C.shim_reduce((*C.double)(m.staging), C.int(len(piece)), largest) != 0)
		copy(piece, staged)
	}
}

func (m *mpi) Gather(local []byte) [][]byte {
	lengths, all := make([]float64, m.size), make([][]byte, m.size)
	lengths[m.rank] = float64(len(local))
	m.Sum(lengths)
	for from, length := range lengths {
		all[from] = make([]byte, int(length))
		if from == m.rank {
			copy(all[from], local)
		}
		for piece := range slices.Chunk(all[from], pieceBytes) {
			staged := unsafe.Slice((*byte)(m.staging), len(piece))
			copy(staged, piece)
			m.require(C.shim_broadcast(m.staging, C.int(len(piece)), C.int(from)) != 0)
			copy(piece, staged)
		}
	}
	return all
}

func (m *mpi) require(together bool) {
	if !together {
		m.abandoned = true
		panic(errAbandoned)
	}
}

func (m *mpi) leave() (abandoned bool) {
	C.shim_leave()
	if abandoned = m.abandoned; abandoned {
		m.staging, m.abandoned = C.malloc(pieceBytes), false
	}
	return abandoned
}

func (m *mpi) disconnect() { C.shim_stop() }
