package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
)

func init() {
	register(suite{"scale", "memory and time as the rows grow, and designs left on disk", runScale})
}

const scaleCols = 1000

// scaleCase is a real phase retrieval problem, with a Gaussian design.
type scaleCase struct {
	rows   int
	single bool
	noise  float64
	// runs lists a command and its --memory, if any.
	runs [][2]string
}

var scaleCases = []scaleCase{
	{10000, false, 0, [][2]string{{"fit"}}},
	{100000, false, 0, [][2]string{{"fit"}, {"fit", "100MB"}, {"solve"}, {"solve", "100MB"}}},
	{100000, true, 0, [][2]string{{"fit"}, {"fit", "100MB"}}},
	{10000, false, 0.1, [][2]string{{"fit"}}},
	{100000, false, 0.1, [][2]string{{"fit"}, {"fit", "100MB"}}},
}

func (c scaleCase) name() string {
	name := fmt.Sprintf("%d x %d", c.rows, scaleCols)
	if c.single {
		name += ", float32"
	}
	if c.noise > 0 {
		name += ", noisy"
	}
	return name
}

func runScale(env *harness.Env) error {
	fmt.Print("Whole processes, with the design in the file cache. The last column compares with the run in memory.\n\n")
	harness.Header("Design", "Command", "Outcome", "Error", "Passes", "Time", "Peak MB", "Peak / design", "Difference")
	for _, c := range scaleCases {
		if !env.Wants(c.name()) {
			continue
		}
		if err := c.measure(env); err != nil {
			return err
		}
	}
	return nil
}

func (c scaleCase) measure(env *harness.Env) error {
	truth, err := c.write(env)
	if err != nil {
		return err
	}
	defer os.Remove(env.Path("scale-design.npy"))
	file, err := os.Stat(env.Path("scale-design.npy"))
	if err = errors.Join(err, harness.ForgetPeak()); err != nil {
		return err
	}
	var inMemory []float64
	for _, run := range c.runs {
		command, flags := run[0], []string{}
		if run[1] != "" {
			command, flags = command+" --memory "+run[1], []string{"--memory", run[1]}
		}
		r, err := runAtScale(env, run[0], flags)
		if err != nil {
			return err
		}
		var difference any = ""
		if run[1] == "" {
			inMemory = r.x
		} else {
			difference = floats.Distance(r.x, inMemory, 2)
		}
		// The truth has unit length, and either sign will do.
		distance := floats.Distance(r.x, floats.ScaleTo(make([]float64, scaleCols), math.Copysign(1, floats.Dot(r.x, truth)), truth), 2)
		peak := float64(r.peakBytes)
		harness.Row(c.name(), "`"+command+"`", r.Status+r.Verdict, distance, r.Passes, r.took, peak/1e6, peak/float64(file.Size()), difference)
	}
	return nil
}

type scaleResult struct {
	Status, Verdict string
	Passes          int
	x               []float64
	took            time.Duration
	peakBytes       int64
}

// runAtScale takes the median time of three runs in memory, and one slower run on disk.
func runAtScale(env *harness.Env, command string, flags []string) (r scaleResult, err error) {
	args := append([]string{command, "--model", "square", "--json", "--out", env.Path("scale-x.npy"),
		"--design", env.Path("scale-design.npy"), "--obs", env.Path("scale-obs.npy")}, flags...)
	r.took, err = harness.Median(3-len(flags), func() (time.Duration, error) {
		process, err := env.Anchored(&r, args...)
		r.peakBytes = max(r.peakBytes, process.PeakBytes)
		return process.Elapsed, err
	})
	if err != nil {
		return r, err
	}
	x, err := dataio.Read(env.Path("scale-x.npy"), dataio.Options{})
	if err == nil {
		r.x = x.Data
	}
	return r, err
}

// write draws the design a row at a time, so that this process stays small.
func (c scaleCase) write(env *harness.Env) (truth []float64, err error) {
	file, err := os.Create(env.Path("scale-design.npy"))
	if err != nil {
		return nil, err
	}
	rng, out := rand.New(rand.NewPCG(env.Seed, 0)), bufio.NewWriterSize(file, 1<<20)
	truth, row, y := make([]float64, scaleCols), make([]float64, scaleCols), make([]float64, c.rows)
	for j := range truth {
		truth[j] = rng.NormFloat64()
	}
	kernel.Scale(truth, 1/kernel.Norm(truth))
	encoded := dataio.NPYHeaderBytes([]int{c.rows, scaleCols}, false, c.single)
	for m := range y {
		for j := range row {
			if row[j] = rng.NormFloat64(); c.single {
				row[j] = float64(float32(row[j]))
				encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(float32(row[j])))
			} else {
				encoded = binary.LittleEndian.AppendUint64(encoded, math.Float64bits(row[j]))
			}
		}
		_, _ = out.Write(encoded) // Flush reports any failure.
		z := kernel.Dot(row, truth)
		encoded, y[m] = encoded[:0], z*z+c.noise*rng.NormFloat64()
	}
	return truth, errors.Join(out.Flush(), file.Sync(), file.Close(), dataio.Write(env.Path("scale-obs.npy"), &dataio.Array{Shape: []int{c.rows}, Data: y}))
}
