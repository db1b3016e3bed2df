package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
)

// levelNames gives, for each noise that needs a level, the level's name.
var levelNames = map[synth.NoiseKind]string{synth.Gaussian: "SIGMA", synth.Laplace: "B", synth.Uniform: "A"}

// parseNoise takes KIND or KIND:LEVEL.
func parseNoise(text string) (synth.Noise, error) {
	name, level, hasLevel := strings.Cut(strings.ToLower(text), ":")
	noise := synth.Noise{Kind: synth.NoiseKind(strings.TrimSpace(name))}
	levelName, needsLevel := levelNames[noise.Kind]
	var err error
	switch {
	case !needsLevel && !slices.Contains([]synth.NoiseKind{synth.Poisson, synth.Binomial}, noise.Kind):
		err = errors.New("give gaussian:SIGMA, laplace:B, uniform:A or poisson")
	case needsLevel && !hasLevel:
		err = fmt.Errorf("give the level too, as in %s:%s; fit needs none", noise.Kind, levelName)
	case hasLevel && noise.Kind == synth.Binomial:
		err = errors.New("binomial noise has no level")
	case hasLevel:
		noise.Level, err = parseLevel(strings.TrimSpace(level))
	}
	return noise, err
}

// parseBudgetNoise takes the kinds of noise from which solve derives a budget.
func parseBudgetNoise(text string) (anchored.Noise, error) {
	noise, err := parseNoise(text)
	switch {
	case err != nil:
		return anchored.Noise{}, err
	case noise.Kind == synth.Gaussian:
		return anchored.GaussianNoise(noise.Level), nil
	case noise.Kind == synth.Laplace:
		return anchored.LaplaceNoise(noise.Level), nil
	case noise.Kind == synth.Uniform:
		return anchored.UniformNoise(noise.Level), nil
	case noise == synth.Noise{Kind: synth.Poisson}:
		return anchored.PoissonNoise(), nil
	}
	return anchored.Noise{}, errors.New("solve takes gaussian:SIGMA, laplace:B, uniform:A or poisson; fit also takes other noise")
}
