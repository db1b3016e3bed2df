package job

import (
	"fmt"
	"slices"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/data/table"
)

func newRegression(t *task) extension {
	options, columns, o := t.under("Regression"), &t.data.columns, &t.fitOptions
	options.input(&columns.Weights, "row-weights", "`column` or, with --design, file of weights: a row that is the mean of w trials has the weight w")
	if !t.fits() {
		return extension{adjust: t.describeRows}
	}
	options.input(&columns.Offset, "offset", "`column` or file to add to the linear predictor")
	options.input(&columns.Exposure, "exposure", "`column` or file whose log is added to the linear predictor, as for counts over unequal times")
	options.input(&columns.Cluster, "cluster", "`column` or file of the groups within which rows may depend on each other")
	option(options, &o.Errors, "errors", parseErrors, "`kind` of standard errors: robust; model, which assumes the noise as named; or none (default robust)")
	option(options, &o.Quantile, "quantile", parseFraction, "fit the quantile `Q`, between 0 and 1, in place of the mean")
	option(options, &o.Ridge, "ridge", parseLevel, "add `L` times half the squared length of the unknown to the mean loss")
	return extension{prepare: t.checkRegression, adjust: t.describeRows, describe: t.describeRegression}
}

func parseErrors(text string) (anchored.ErrorKind, error) {
	return parseChoice(text, anchored.ErrorsRobust, anchored.ErrorsModel, anchored.ErrorsNone)
}

func (t *task) checkRegression() error {
	switch o := t.fitOptions; {
	case o.Errors != "" && o.Errors != anchored.ErrorsRobust:
		return t.refuse("gives robust errors, so it cannot go with --errors "+string(o.Errors)+"; leave out one of the two", "cluster")
	case !slices.Contains([]anchored.NoiseModel{"", anchored.NoiseAuto, anchored.NoiseLaplace}, o.Noise):
		return t.refuse("has a loss of its own, so it cannot go with --noise "+string(o.Noise)+"; leave out one of the two", "quantile")
	}
	return nil
}

// withoutHeld returns the columns that a table has, without the arrays that stand in for some.
func (c *call) withoutHeld(spec table.Spec) table.Spec {
	c.takeAllHeld(&spec)
	return spec
}

func (c *call) takeAllHeld(spec *table.Spec) table.Spec {
	return table.Spec{
		Weights: c.takeHeld(&spec.Weights), Offset: c.takeHeld(&spec.Offset),
		Exposure: c.takeHeld(&spec.Exposure), Cluster: c.takeHeld(&spec.Cluster),
	}
}

// describeRows gives the problem its weights, offsets and clusters.
func (t *task) describeRows() error {
	if !slices.ContainsFunc([]string{"row-weights", "offset", "exposure", "cluster"}, t.given) {
		return nil
	}
	if t.data.table == "" && t.data.design == "" {
		return t.refuse("is for the rows of a table or of --design, and not for frames; leave it out", "row-weights", "offset", "exposure", "cluster")
	}
	if traits := t.problem.Link.Traits(); traits.Radial || traits.Units > 1 {
		if err := t.refuse("needs a model with one linear predictor, which "+traits.Name+" is not; leave it out", "offset", "exposure"); err != nil {
			return err
		}
	}
	files, own, kept := t.data.columns, new(table.Data), keptRows(t.equations(), t.kept)
	if t.table != nil {
		files, own, kept = t.takeAllHeld(&files), t.table, t.table.Rows
	}
	read, err := t.readRowFiles(files, len(kept)+t.dropped, kept)
	if err != nil {
		return err
	}
	t.problem.Weights, t.problem.Offsets = slices.Concat(own.Weights, read.Weights), addOffsets(own.Offsets, read.Offsets)
	t.fitOptions.Clusters = slices.Concat(own.Clusters, read.Clusters)
	if t.fitOptions.Clusters != nil {
		t.clusters = len(slices.Compact(slices.Sorted(slices.Values(t.fitOptions.Clusters))))
	}
	return nil
}

// fewClusters is the number below which clustered errors are known to be too small.
const fewClusters = 20

func (t *task) describeRegression(r *result) error {
	o := t.fitOptions
	if o.Quantile > 0 {
		r.set("quantile", o.Quantile)
	}
	if o.Ridge > 0 {
		r.set("ridge", o.Ridge)
		r.linef("Ridge", "%g", o.Ridge)
	}
	if t.clusters > 0 {
		r.set("clusters", t.clusters)
	}
	if t.clusters > 0 && t.clusters < fewClusters {
		t.warnf("there are only %d clusters, so the intervals may be too narrow", t.clusters)
	}
	e := r.estimates[0]
	if isFinite(e.RSquared) {
		r.linef("R squared", "%.6g", e.RSquared)
	}
	if e.Errors != anchored.ErrorsNone && t.showsErrors(e) {
		r.linef("Errors", "%s", t.errorsText(e))
	}
	return nil
}

func (t *task) errorsText(e *anchored.Estimate) string {
	switch {
	case e.Errors == anchored.ErrorsModel && e.Noise == anchored.NoiseLaplace:
		return "model: they assume that all rows are independent, with noise of one law"
	case e.Errors == anchored.ErrorsModel:
		return fmt.Sprintf("model: they assume independent rows with %s noise", e.Noise)
	case t.clusters > 0:
		return fmt.Sprintf("robust, in %d clusters of %s", t.clusters, printable(t.data.columns.Cluster))
	case e.Noise == anchored.NoiseLaplace:
		return "robust (Powell's sandwich), for independent rows"
	}
	return "robust (HC3), for independent rows"
}
