// Command generate writes the Python function of each command, with its typed keywords
// and its help, from the options that package job declares. Building a wheel runs it, so
// Python never lags behind the command line.
package main

//go:generate go run . ../anchored/_commands.py

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/job"
)

const preamble = `"""The commands. python/generate wrote this file: do not edit it."""

from collections.abc import Sequence
from typing import Literal

from ._engine import Array
from ._inputs import Data, Link, Path
from ._results import Model, Result, predictions, run
`

var annotations = map[job.Type]string{
	job.Int: "int", job.Float: "float", job.IntOrAuto: `int | Literal["auto"]`, job.FloatOrAuto: `float | Literal["auto"]`,
	job.NumberOrText: "float | str", job.List: "Sequence[str] | str", job.Numbers: "Sequence[float] | str",
	job.Shape: "tuple[int, int] | int | str", job.Values: "Sequence[float] | float | str", job.Text: "str", job.Input: "Data", job.Output: "Path",
}

// leading lists the options that a call may give by position.
var leading = map[string][]string{
	"fit": {"design", "obs"}, "solve": {"design", "obs"}, "diagnose": {"design", "obs"}, "predict": {"model", "design"}, "inspect": {"file"},
}

// descriptions replace those of the command line that speak of its files and streams.
var descriptions = map[string]string{
	"predict": "Evaluate a result of fit, a loaded model or a model's file on new rows, and return the\npredictions. A table needs the model's features, in any order.",
	"simulate": "Draw a Gaussian design and an unknown of unit length. The result has the arrays design,\nobs and truth. The same seed gives the same problem.\n\n" +
		"With --masks, --probe or --pupil, photograph a picture through that instrument instead.",
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE.py")
	}
	text := preamble
	for _, c := range job.Commands() {
		text += function(c)
	}
	if err := os.WriteFile(os.Args[1], []byte(text), 0o666); err != nil {
		log.Fatal(err)
	}
}

func function(c *job.Command) string {
	var positional, keywords, inputs, help []string
	for _, name := range leading[c.Name] {
		positional = append(positional, parameter(c, c.Options[slices.IndexFunc(c.Options, func(o *job.Option) bool { return o.Name == name })]))
	}
	for i, o := range c.Options {
		if !slices.Contains(leading[c.Name], o.Name) {
			keywords = append(keywords, parameter(c, o))
		}
		if o.Type == job.Input {
			inputs = append(inputs, fmt.Sprintf("%q", keyword(o)))
		}
		if !slices.ContainsFunc(c.Options[:i], func(earlier *job.Option) bool { return earlier.Heading == o.Heading }) {
			help = append(help, section(c, o.Heading))
		}
	}
	returns, runner := "Result", "run"
	if c.Name == "predict" {
		returns, runner = "Array", "predictions"
	}
	about := strings.NewReplacer(" (exit status 3)", " (a TrustWarning)", "\n\nThe exit status is 0 whatever the diagnosis finds.", "").Replace(cmp.Or(descriptions[c.Name], c.Long))
	doc := strings.ReplaceAll(job.Keywords(about)+"\n"+strings.Join(help, ""), `\`, `\\`)
	return fmt.Sprintf("\n\ndef %s(\n    %s,\n) -> %s:\n    \"\"\"%s\"\"\"\n    return %s(%q, locals(), [%s])\n",
		c.Name, strings.Join(slices.Concat(positional, []string{"*"}, keywords), ",\n    "), returns,
		strings.ReplaceAll(doc, "\n", "\n    "), runner, c.Name, strings.Join(inputs, ", "))
}

func keyword(o *job.Option) string { return strings.ReplaceAll(o.Name, "-", "_") }

func parameter(c *job.Command, o *job.Option) string {
	switch {
	case o.Type == job.Bool:
		return keyword(o) + ": bool = False"
	case o.Name == "model" && c.Name == "predict":
		return "model: Result | Model | Path"
	case o.Name == "model" && leading[c.Name] != nil:
		return "model: str | Link | None = None"
	}
	return fmt.Sprintf("%s: %s | None = None", keyword(o), annotations[o.Type])
}

// section explains the options under a heading.
func section(c *job.Command, heading string) string {
	text := "\n" + heading + ":\n"
	for _, o := range c.Options {
		if o.Heading != heading {
			continue
		}
		help := o.Help
		if o.Type == job.Input {
			help = strings.NewReplacer("`file` or file:name", "array, file or file:name", "`file`", "array or file").Replace(help)
		}
		text += fmt.Sprintf("    %s: %s\n", keyword(o), job.Keywords(strings.NewReplacer("`", "", "TABLE", "the table").Replace(help)))
	}
	return text
}
