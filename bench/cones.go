package main

import (
	"fmt"
	"path/filepath"

	"github.com/anchored/anchored/bench/internal/harness"
)

func init() {
	register(suite{"cones", "the cone test near the threshold, against SciPy's least squares and against solve", coneSuite})
}

const coneUnknowns, coneDelta, coneProblems = 60, 0.7, 40

func coneSuite(env *harness.Env) error {
	harness.Header("Model", "Problems", "Inside the cone", "SciPy agrees", "solve agrees")
	phase := sharpRatio(false, coneDelta)
	for _, c := range []struct {
		name, model string
		isComplex   bool
		ratio       float64
	}{
		{"linear", "linear", false, 2}, {"real phase", "square", false, phase},
		{"complex phase", "square", true, sharpRatio(true, coneDelta)}, {"relu", "relu", false, 2 * phase},
	} {
		if !env.Wants(c.name) {
			continue
		}
		var folders []string
		var verdicts []bool
		var inside, bySolve, bySciPy int
		for i := range coneProblems {
			folder, rows := env.Path(fmt.Sprint(c.name, i)), int(c.ratio*coneUnknowns*(0.75+0.5*float64(i)/coneProblems))
			if _, err := env.Anchored(nil, "simulate", "--model", c.model, fmt.Sprint("--complex=", c.isComplex), "--dim", fmt.Sprint(coneUnknowns),
				"--equations", fmt.Sprint(rows), "--delta", fmt.Sprint(coneDelta), "--seed", fmt.Sprint(1000*env.Seed+uint64(i)), "--out", folder); err != nil {
				return err
			}
			isInside, recovered, err := coneAndRecovery(env, folder, c.model)
			if err != nil {
				return err
			}
			folders, verdicts = append(folders, folder), append(verdicts, isInside)
			inside, bySolve = inside+oneIf(isInside), bySolve+oneIf(isInside == recovered)
		}
		var distances []float64
		if _, err := env.Python(&distances, "cone_distance.py", append([]string{c.model}, folders...)...); err != nil {
			return err
		}
		for i, distance := range distances {
			bySciPy += oneIf(verdicts[i] == (distance < 1e-9))
		}
		harness.Row(c.name, coneProblems, inside, bySciPy, bySolve)
	}
	return nil
}

// coneAndRecovery runs diagnose and solve on a simulated problem.
func coneAndRecovery(env *harness.Env, folder, model string) (inside, recovered bool, err error) {
	flags := []string{"--json", "--model", model}
	for _, name := range []string{"design", "obs", "anchor", "truth"} {
		flags = append(flags, "--"+name, filepath.Join(folder, name+".npy"))
	}
	var diagnosis struct {
		Inside bool `json:"anchor_in_cone"`
	}
	var solution struct {
		Status string
		Error  float64
	}
	if _, err = env.Anchored(&diagnosis, append([]string{"diagnose"}, flags...)...); err == nil {
		_, err = env.Anchored(&solution, append([]string{"solve"}, flags...)...)
	}
	return diagnosis.Inside, solution.Status == "optimal" && solution.Error < 1e-5, err
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
