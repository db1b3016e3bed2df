package main

import (
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/bench/internal/ranktimes"
)

func init() {
	register(suite{"cluster", "passes and all-reduces on Open MPI, against the cost model of docs/scale.md", runCluster})
}

// costModel predicts a pass from three constants, none of which is measured on a pass.
type costModel struct {
	// latency and perByte are the seconds of one step of an all-reduce.
	latency, perByte float64
	// bandwidth is the bytes that a rank reads in a second.
	bandwidth float64
}

func (m costModel) allReduce(ranks, values int) float64 {
	return float64(bits.Len(uint(ranks-1))) * (m.latency + 8*float64(values)*m.perByte)
}

func (m costModel) pass(ranks, rows, cols int) float64 {
	return 8*float64(rows)*float64(cols+1)/float64(ranks)/m.bandwidth + m.allReduce(ranks, cols)
}

func runCluster(env *harness.Env) error {
	program := env.Path("rank")
	if out, err := exec.Command("go", "build", "-tags", "mpi", "-o", program, "./bench/internal/ranktimes/rank").CombinedOutput(); err != nil {
		return fmt.Errorf("this suite needs Open MPI: %w\n%s", err, out)
	}
	fmt.Print("One thread a rank, and TCP on loopback. The model's latency and cost of a byte come from two ranks, at the shortest and longest message.\n\n")
	times := make([]ranktimes.Times, max(min(runtime.NumCPU(), 4), 2))
	for i := range times {
		if _, err := harness.Run(onLoopback(i+1, program), &times[i]); err != nil {
			return err
		}
	}
	short, long := times[1].AllReduces[0], times[1].AllReduces[len(times[1].AllReduces)-1]
	model := costModel{latency: short.Seconds, perByte: (long.Seconds - short.Seconds) / float64(8*long.Cols)}
	harness.Header("Ranks", "Work", "Measured", "Model", "Measured / model")
	compare := func(ranks int, work string, measured, predicted float64) {
		harness.Row(ranks, work, harness.Seconds(measured), harness.Seconds(predicted), measured/predicted)
	}
	for i, t := range times {
		model.bandwidth = t.Bandwidth
		for _, sum := range t.AllReduces {
			compare(i+1, fmt.Sprintf("all-reduce of %d", sum.Cols), sum.Seconds, model.allReduce(i+1, sum.Cols))
		}
		for _, pass := range t.Passes {
			compare(i+1, fmt.Sprintf("pass, %d x %d", pass.Rows, pass.Cols), pass.Seconds, model.pass(i+1, pass.Rows, pass.Cols))
		}
	}
	fmt.Printf("\nLatency %s; a byte %.3g ns; GB/s a rank:", harness.Duration(harness.Seconds(model.latency)), 1e9*model.perByte)
	for i, t := range times {
		fmt.Printf(" %.3g with %d,", t.Bandwidth/1e9, i+1)
	}
	fmt.Print(" all reading at once.\n\nA projection from the last of these, not a measurement:\n\n")
	project(model)
	return nil
}

func project(model costModel) {
	harness.Header("Design", "1 rank", "10 ranks", "100 ranks", "Speed-up at 100")
	for _, rows := range []int{1e5, 1e6, 1e7} {
		at := func(ranks int) float64 { return model.pass(ranks, rows, 1000) }
		harness.Row(fmt.Sprint(rows, " x 1000"), harness.Seconds(at(1)), harness.Seconds(at(10)), harness.Seconds(at(100)), at(1)/at(100))
	}
}

func onLoopback(ranks int, program string) *exec.Cmd {
	cmd := exec.Command("mpirun", "-np", strconv.Itoa(ranks), "--allow-run-as-root", "--oversubscribe", program)
	cmd.Env = append(os.Environ(), "OMPI_MCA_plm=isolated", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,tcp",
		"OMPI_MCA_btl_tcp_if_include=lo", "OMPI_MCA_oob_tcp_if_include=lo")
	return cmd
}
