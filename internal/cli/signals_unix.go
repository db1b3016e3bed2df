//go:build unix

package cli

import (
	"os"
	"syscall"
)

// stopSignals ask for the best point so far. SIGUSR1 is the one that mpirun and Slurm pass
// on without killing the job soon afterwards.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGUSR1}
