//go:build mpi

package cli

import "testing"

// TestOpenMPI runs scripts that start real ranks. The settings keep them on
// loopback, and let three of them share a small machine.
func TestOpenMPI(t *testing.T) {
	runScripts(t, "testdata/mpi",
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_plm=isolated", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,tcp",
		"OMPI_MCA_btl_tcp_if_include=lo", "OMPI_MCA_oob_tcp_if_include=lo",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_mpi_yield_when_idle=1",
		"OMPI_MCA_orte_execute_quiet=1", "OMPI_MCA_odls_base_sigkill_timeout=0",
	)
}
