//go:build cgo

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/modelfile"
	"github.com/anchored/anchored/internal/job"
)

// reply is what python/anchored/_results.py reads.
type reply struct {
	Error    string `json:",omitempty"`
	BadInput bool
	Unproven bool
	Fields   json.RawMessage `json:",omitempty"`
	Text     string
	Warnings []string
	Arrays   map[string]lentArray
	// Model is a model's file without its Coefficients, which are quicker to pass as they are.
	Model        string
	Coefficients []span
	// Page is the handle of the web page, which Python must free.
	Page uintptr
}

type lentArray struct {
	Shape           []int
	Complex, Single bool
	Data            span
}

func (c *call) answer(text []byte) (encoded []byte) {
	var out reply
	defer func() {
		if cause := recover(); cause != nil {
			out = reply{Error: fmt.Sprintf("internal error: %v\n%s", cause, debug.Stack())}
		}
		encoded, _ = json.Marshal(out) // all of a reply can be encoded
	}()
	var r request
	err := json.Unmarshal(text, &r)
	if err == nil {
		err = c.run(r, &out)
	}
	if err != nil {
		out = reply{Error: inPythonsTerms(err), BadInput: errors.Is(err, fault.ErrInput)}
	}
	return nil
}

func inPythonsTerms(err error) string {
	message := job.Keywords(err.Error())
	place := regexp.MustCompile("^(`\\w+`: row \\d+(, column [^:]+)?)([:,])")
	return place.ReplaceAllString(message, "$1 (counted from 1)$3")
}

func (c *call) run(r request, out *reply) (err error) {
	arrays := map[string]job.Array{}
	for name, a := range r.Arrays {
		if arrays[name], err = c.borrow(a); err != nil {
			return err
		}
	}
	switch r.Command {
	case "html":
		var page strings.Builder
		err := keptPage(r.Page).WriteHTML(&page)
		out.Text = job.Keywords(page.String())
		return err
	case "save":
		if err := atomicfile.Check(r.Options["path"]); err != nil {
			return err
		}
		return modelfile.Write(r.Options["path"], arrays["model"].Model)
	case "load":
		model, err := modelfile.Read(r.Options["path"])
		if err != nil {
			return err
		}
		return c.lendModel(model, out)
	}
	request := job.Request{Command: r.Command, Options: r.Options, Embedded: true, Figures: r.Figures}
	request.Warn = func(text string) { out.Warnings = append(out.Warnings, job.Keywords(text)) }
	if r.Progress {
		request.Progress = func(fraction float64, caption string) {
			c.progress.Store(new(fmt.Appendf(nil, "%3.0f%% %s", 100*min(max(fraction, 0), 1), caption)))
		}
	}
	if r.Link != nil {
		if request.Link, err = c.newLink(*r.Link); err != nil {
			return err
		}
	}
	report, err := job.Run(c.ctx, request, arrays)
	if err != nil {
		return err
	}
	return c.lendReport(report, r.Command, out)
}

func (c *call) lendReport(report *job.Report, command string, out *reply) error {
	fields, err := report.MarshalJSON()
	if err == nil && report.Model != nil {
		err = c.lendModel(report.Model, out)
	}
	if err != nil {
		return err
	}
	out.Unproven, out.Fields, out.Arrays = report.Unproven, []byte(job.Keywords(string(fields))), map[string]lentArray{}
	for _, a := range report.Arrays {
		lent := lentArray{append([]int{}, a.Shape...), a.Complex, a.Data32 != nil, pin(&c.lent, a.Data)}
		if lent.Single {
			lent.Data = pin(&c.lent, a.Data32)
		}
		out.Arrays[a.Name] = lent
	}
	// The summary of predictions is their rows, which Python has as an array.
	if command != "predict" && c.ctx.Err() == nil {
		out.Text, out.Page = job.Keywords(report.Text(0)), keepPage(report.Page())
	}
	return nil
}

func (c *call) lendModel(model *modelfile.File, out *reply) error {
	bare := *model
	bare.Fits = slices.Clone(bare.Fits)
	for i, fit := range bare.Fits {
		out.Coefficients, bare.Fits[i].Coefficients = append(out.Coefficients, pin(&c.lent, fit.Coefficients)), nil
	}
	var text strings.Builder
	err := bare.Encode(&text)
	out.Model = text.String()
	return err
}
