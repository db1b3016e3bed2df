package cluster

import (
	"os"
	"slices"
	"strconv"

	"github.com/anchored/anchored/internal/base/fault"
)

// aloneVariable, if set, says that the processes of a launcher each have work of their own.
const aloneVariable = "ANCHORED_ALONE"

// launcher is a program that starts the processes of a job, as their environment shows it.
type launcher struct {
	name       string
	rank, size string // variables
	// connects reports whether it tells MPI where the other ranks are.
	connects bool
}

// launchers are in the order in which they are asked: mpirun within a Slurm job hands
// Slurm's variables on. SLURM_NTASKS would not do for the size, because a batch script,
// which is one process, has it too.
var launchers = []launcher{
	{"mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", true},
	{"the launcher", "PMI_RANK", "PMI_SIZE", true},
	{"the launcher", "PMIX_RANK", "SLURM_STEP_NUM_TASKS", true},
	{"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", false},
}

// findLauncher returns the zero launcher if this process is to work alone.
func findLauncher() launcher {
	found := slices.IndexFunc(launchers, func(l launcher) bool { return os.Getenv(l.rank) != "" })
	if found < 0 || os.Getenv(aloneVariable) != "" {
		return launcher{}
	}
	return launchers[found]
}

func (l launcher) startedSeveral() bool {
	rank, _ := strconv.Atoi(os.Getenv(l.rank))
	size, _ := strconv.Atoi(os.Getenv(l.size))
	return rank > 0 || size > 1
}

// checkJoined refuses processes that were started together but have not found each other.
// Each would repeat all the work, and write the same files.
func (l launcher) checkJoined(r Reducer) error {
	if r.Size() > 1 || !l.startedSeveral() {
		return nil
	}
	cause := "Open MPI did not connect them; start them with its own mpirun, or with 'srun --mpi=pmix'"
	if !Supported {
		cause = "this build has no MPI; build with 'go build -tags mpi ./cmd/anchored'"
	}
	return fault.Inputf("%s started several processes, and each would repeat all the work, because %s. If each has work of its own, set %s=1", l.name, cause, aloneVariable)
}
