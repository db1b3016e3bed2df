package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/anchored/anchored/bench/internal/harness"
)

func init() {
	register(suite{"solve-memory", "the peak memory of solve; run it alone, since a child inherits its parent's peak", solveMemory})
}

func solveMemory(env *harness.Env) error {
	const megabyte = 1e6
	harness.Header("Program", "Design, MB", "Peak, MB", "2.5 designs + 64 MB")
	for _, size := range []string{"square --complex --equations 1600 --dim 200", "relu --equations 3000 --dim 300", "square --complex --equations 8000 --dim 1000"} {
		for _, noise := range [][]string{nil, {"--noise", "gaussian:0.05"}} {
			drawn, folder := strings.Fields(size), env.Path("memory")
			if _, err := env.Anchored(nil, slices.Concat([]string{"simulate", "--out", folder, "--model"}, drawn, noise)...); err != nil {
				return err
			}
			design, err := os.Stat(folder + "/design.npy")
			if err != nil {
				return err
			}
			process, err := env.Anchored(nil, append([]string{"solve", "--model", drawn[0], "--design", folder + "/design.npy", "--obs", folder + "/obs.npy"}, noise...)...)
			if err != nil {
				return err
			}
			held := float64(design.Size()) / megabyte
			harness.Row(fmt.Sprintf("`%s`", strings.Join(slices.Concat(drawn, noise), " ")), held, float64(process.PeakBytes)/megabyte, 2.5*held+64)
			if err := os.RemoveAll(folder); err != nil {
				return err
			}
		}
	}
	return nil
}
