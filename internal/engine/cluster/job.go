package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
)

// communicator is a Reducer over processes. Its collectives panic with
// errAbandoned if a rank has left without taking part.
type communicator interface {
	Reducer
	// leave waits for all ranks to leave, after which collectives work again.
	leave() (abandoned bool)
	disconnect()
}

var errAbandoned = errors.New("another rank left the job early")

// Run runs job as one rank if the process was launched as one, and otherwise alone. It
// refuses to be one of several processes that cannot join. A process may call it once.
//
// When a job returns on one rank while others still need it, their next collective
// panics, and their jobs must recover and return. Rank 0 then returns the first
// error that did not merely follow from another. All other ranks return nil, so
// that the launcher reports one message and one exit status.
func Run(job func(Reducer) error) error {
	l := findLauncher()
	if !Supported || !l.connects {
		if err := l.checkJoined(Alone{}); err != nil {
			return err
		}
		return job(Alone{})
	}
	// The MPI standard has the thread that initialises also finalise.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	c := connect()
	defer c.disconnect()
	shareCores(c)
	err := errors.Join(l.checkJoined(c), checkSameKernels(c))
	if err == nil {
		err = job(c)
	}
	abandoned := c.leave()
	if abandoned {
		err = nil
	}
	err = FirstError(c, err)
	switch {
	case c.Rank() > 0:
		return nil
	case err == nil && abandoned:
		return errAbandoned
	}
	return err
}

// FirstError gives every rank the error of the lowest rank that has one.
func FirstError(r Reducer, err error) error {
	var message []byte
	if errors.Is(err, fault.ErrInput) {
		message = fmt.Append([]byte("input:"), err)
	} else if err != nil {
		message = fmt.Append([]byte("other:"), err)
	}
	for rank, theirs := range r.Gather(message) {
		switch kind, text, failed := bytes.Cut(theirs, []byte(":")); {
		case !failed:
		case rank == r.Rank():
			return err
		case string(kind) == "input":
			return fault.Inputf("%s", text)
		default:
			return errors.New(string(text))
		}
	}
	return nil
}

// checkSameKernels refuses ranks that would round differently, and so in time take different branches.
func checkSameKernels(r Reducer) error {
	all := r.Gather([]byte(kernel.Instructions()))
	for rank, theirs := range all {
		if !bytes.Equal(theirs, all[0]) {
			return fault.Inputf("rank 0 computes with %s but rank %d with %s; use like processors, or set GODEBUG=cpu.avx512f=off on every rank", all[0], rank, theirs)
		}
	}
	return nil
}

// shareCores divides the cores among the ranks that may run on the same ones.
func shareCores(r Reducer) {
	host, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status") // without it, the host alone tells
	place := append([]byte(host), regexp.MustCompile(`Cpus_allowed:.*`).Find(status)...)
	neighbours := 0
	for _, theirs := range r.Gather(place) {
		if bytes.Equal(theirs, place) {
			neighbours++
		}
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0)/neighbours, 1))
	}
}

// ReclaimCores undoes shareCores, for a rank whose neighbours have no work.
func ReclaimCores() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.SetDefaultGOMAXPROCS()
	}
}
