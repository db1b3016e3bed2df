package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
)

func init() {
	register(suite{"masks", "complex images from 4 random masks, and the time of a pass by size", benchMasks})
	register(suite{"megapixel", "time and memory for 1024 x 1024 from 6 masks", benchMegapixel})
	register(suite{"pictures", "the demo, the measured blood smear, and total variation at low photon counts", benchPictures})
}

// imageReport holds what solve and fit print.
type imageReport struct {
	Verdict, Status     string
	Error, RMS, Seconds float64
	Passes              int
	harness.Process     `json:"-"`
}

func runImaging(env *harness.Env, args ...string) (r imageReport, err error) {
	r.Process, err = env.Anchored(&r, append(args, "--json")...)
	return r, err
}

// photograph simulates coded diffraction, and returns the flags that state the problem.
func photograph(env *harness.Env, flags ...string) ([]string, error) {
	_, err := env.Anchored(nil, append([]string{"simulate", "--seed", fmt.Sprint(env.Seed), "--out", env.Path("frames")}, flags...)...)
	return []string{"--model", "square", "--masks", env.Path("frames/masks.npy"), "--obs", env.Path("frames/obs.npy"), "--truth", env.Path("frames/truth.npy")}, err
}

// photographObject takes the drawn picture, or speckle: independent Gaussian
// pixels, which a blank start says nothing about.
func photographObject(env *harness.Env, object string, size optics.Size, masks int, more ...string) ([]string, error) {
	flags := []string{"--masks", fmt.Sprint(masks), "--size", fmt.Sprintf("%dx%d", size.Rows, size.Cols)}
	if object == "speckle" {
		rng, x := rand.New(rand.NewPCG(env.Seed, 1)), make([]float64, 2*size.Pixels())
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		flags = append(flags, "--image", env.Path("speckle.npy"))
		if err := dataio.Write(env.Path("speckle.npy"), &dataio.Array{Shape: []int{size.Rows, size.Cols}, Complex: true, Data: x}); err != nil {
			return nil, err
		}
	}
	return photograph(env, append(flags, more...)...)
}

var objects = []string{"picture", "speckle"}

func benchMasks(env *harness.Env) error {
	harness.Header("Size", "Object", "Command", "Outcome", "Error", "Passes", "Time")
	for _, size := range []optics.Size{{Rows: 16, Cols: 16}, {Rows: 127, Cols: 131}, {Rows: 256, Cols: 256}, {Rows: 300, Cols: 500}, {Rows: 509, Cols: 509}} {
		for _, object := range objects {
			if !env.Wants(fmt.Sprint(size, " ", object)) {
				continue
			}
			problem, err := photographObject(env, object, size, 4)
			if err != nil {
				return err
			}
			for _, command := range []string{"fit", "solve"} {
				r, err := runImaging(env, slices.Concat([]string{command}, problem)...)
				if err != nil {
					return err
				}
				harness.Row(size, object, command, r.Verdict+r.Status, r.Error, r.Passes, harness.Seconds(r.Seconds))
			}
		}
	}
	return benchPassGrowth(env)
}

func benchPassGrowth(env *harness.Env) error {
	const masks = 4
	if !env.Wants("pass") {
		return nil
	}
	fmt.Println()
	harness.Header("Side", "A pass over 4 masks", "ns over N log2 N")
	for side := 128; side <= 2048; side *= 2 {
		size := optics.Size{Rows: side, Cols: side}
		stack, err := optics.Coded(size, scene.Masks(size, masks, env.Seed))
		if err != nil {
			return err
		}
		a, x := design.New(stack, design.Config{}), kernel.Reals(stack.Mask(0))
		back, n := make([]float64, len(x)), float64(size.Pixels())
		pass := fastest(time.Second, func() { a.Pass(back, nil, x, nil) })
		harness.Row(side, pass, float64(pass.Nanoseconds())/(n*math.Log2(n)))
	}
	return nil
}

func benchMegapixel(env *harness.Env) error {
	harness.Header("Object", "Command", "Outcome", "Error", "Passes", "Time", "Peak MB")
	for _, c := range []struct {
		name, object    string
		noise, commands []string
	}{
		{"picture", "picture", nil, []string{"fit", "solve"}},
		{"speckle", "speckle", nil, []string{"fit", "solve"}},
		{"picture, 100 photons a pixel", "picture", []string{"--photons", "100"}, []string{"fit"}},
	} {
		if !env.Wants(c.name) {
			continue
		}
		problem, err := photographObject(env, c.object, optics.Size{Rows: 1024, Cols: 1024}, 6, c.noise...)
		if err != nil {
			return err
		}
		for _, command := range c.commands {
			r, err := runImaging(env, slices.Concat([]string{command}, problem)...)
			if err != nil {
				return err
			}
			harness.Row(c.name, command, r.Verdict+r.Status, r.Error, r.Passes, harness.Seconds(r.Seconds), r.PeakBytes/1e6)
		}
	}
	return nil
}

func benchPictures(env *harness.Env) error {
	harness.Header("Case", "Outcome", "Figure", "Whole command")
	for _, c := range []struct {
		name string
		run  func(*harness.Env) error
	}{{"demo", benchDemo}, {"blood", benchBlood}, {"tv", benchTV}} {
		if env.Wants(c.name) {
			if err := c.run(env); err != nil {
				return err
			}
		}
	}
	return nil
}

func benchDemo(env *harness.Env) error {
	r, err := runImaging(env, "demo", "--out", env.Path("demo.png"))
	if err == nil {
		harness.Row("demo", r.Status, fmt.Sprintf("error %.1e", r.Error), r.Elapsed)
	}
	return err
}

func benchBlood(env *harness.Env) error {
	file, found := env.DataFile("blood/blood_aberration.mat")
	if !found {
		return nil
	}
	windows, _ := env.DataFile("blood/windows.csv")
	r, err := runImaging(env, "fit", "--model", "abs", "--obs", file+":imlow_HDR", "--pupil", file+":aberration", "--windows", windows, "--size", "512x512")
	if err != nil {
		return err
	}
	frames, err := dataio.Read(file+":imlow_HDR", dataio.Options{})
	if err != nil {
		return err
	}
	y, err := frames.Dense()
	if err == nil {
		residual := r.RMS * math.Sqrt(float64(len(y))) / kernel.Norm(y)
		harness.Row("blood smear", r.Verdict, fmt.Sprintf("amplitude residual %.3f", residual), r.Elapsed)
	}
	return err
}

func benchTV(env *harness.Env) error {
	file, found := env.DataFile("images/camera.png")
	if !found {
		return nil
	}
	problem, err := photograph(env, "--masks", "4", "--image", file, "--photons", "5")
	if err != nil {
		return err
	}
	for _, weight := range []string{"0", "auto"} {
		r, err := runImaging(env, slices.Concat([]string{"fit", "--tv", weight}, problem)...)
		if err != nil {
			return err
		}
		harness.Row("camera.png, 4 masks, 5 photons a pixel, --tv "+weight, r.Verdict, fmt.Sprintf("error %.3f", r.Error), r.Elapsed)
	}
	return nil
}
