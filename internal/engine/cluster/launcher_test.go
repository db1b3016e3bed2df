package cluster

import (
	"errors"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func TestProcessesThatCannotJoinAreRefused(t *testing.T) {
	for environment, refused := range map[string]bool{
		"": false,
		"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=3":                                       true,
		"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2": false,
		"PMI_RANK=0 PMI_SIZE=2": true,
		"PMIX_RANK=1":           true,
		"SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=8":   true,
		"SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1":   false,
		"SLURM_PROCID=0 SLURM_NTASKS=8":                          false, // a batch script
		"SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=8 ANCHORED_ALONE=1": false,
	} {
		t.Run(environment, func(t *testing.T) {
			t.Setenv(aloneVariable, "")
			for _, l := range launchers {
				t.Setenv(l.rank, "")
				t.Setenv(l.size, "")
			}
			for setting := range strings.FieldsSeq(environment) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			if Supported && findLauncher().connects {
				t.Skip("MPI would look for a launcher that is not there")
			}
			ran := false
			err := Run(func(Reducer) error {
				ran = true
				return nil
			})
			if ran == refused || errors.Is(err, fault.ErrInput) != refused {
				t.Errorf("the job ran: %t, with the error %v", ran, err)
			}
		})
	}
}
