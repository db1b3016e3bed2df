package job

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/study/experiment"
)

// Option is the one declaration from which a flag and a Python keyword both derive.
// Every value arrives as text, so that both are read by the same code.
type Option struct {
	Name, Heading string
	Type          Type
	// Help has the value's name in backquotes, and ends with the default if there is one.
	Help string
	// Positional is set for what the command line takes as an argument.
	Positional bool
	// Set reads a value. On an option from Commands it serves to check one.
	Set func(text string) error
}

// Type says which values a front end should offer.
type Type string

// The types. An Input is a file, an Array or a word such as auto, and an Output is a file.
const (
	Bool         Type = "bool"
	Int          Type = "int"
	Float        Type = "float"
	IntOrAuto    Type = "int or auto"
	FloatOrAuto  Type = "float or auto"
	NumberOrText Type = "number or text"
	List         Type = "list"
	Numbers      Type = "numbers"
	Values       Type = "values"
	Shape        Type = "shape"
	Text         Type = "text"
	Input        Type = "input"
	Output       Type = "output"
)

func typeOf(target any) Type {
	switch target.(type) {
	case *bool:
		return Bool
	case *int, *uint64:
		return Int
	case *float64:
		return Float
	case *orAuto[int]:
		return IntOrAuto
	case *orAuto[float64]:
		return FloatOrAuto
	case *time.Duration, *byteSize:
		return NumberOrText
	case *[]string:
		return List
	case *[]float64:
		return Numbers
	case *experiment.Axis:
		return Values
	case *[]int, *optics.Size:
		return Shape
	}
	return Text
}

// The usual headings, in the order that help shows them. Any other comes before the last two.
const (
	groupData      = "Data"
	groupModel     = "Model"
	groupStructure = "Structure"
	groupSolver    = "Solver"
	groupOutput    = "Output"
)

func byHeading(options []*Option) []*Option {
	order := map[string]int{groupData: -3, groupModel: -2, groupStructure: -1, groupSolver: 1, groupOutput: 2}
	slices.SortStableFunc(options, func(a, b *Option) int { return cmp.Compare(order[a.Heading], order[b.Heading]) })
	return options
}

// group declares the options under one heading.
type group struct {
	*call
	heading string
}

func (c *call) under(heading string) group { return group{c, heading} }

// option declares an option that parse turns into *target, whose present value is the default.
func option[T any](g group, target *T, name string, parse func(string) (T, error), help string) *Option {
	o := &Option{Name: name, Heading: g.heading, Type: typeOf(target), Help: help, Set: func(text string) (err error) {
		*target, err = parse(strings.TrimSpace(text))
		return err
	}}
	g.declared = append(g.declared, o)
	return o
}

func (g group) toggle(target *bool, name, help string) {
	option(g, target, name, parseBool, help)
}

// text declares an option that is taken as it stands, spaces included.
func (g group) text(target *string, name, help string) *Option {
	o := option(g, target, name, nil, help)
	o.Set = func(text string) error {
		*target = text
		return nil
	}
	return o
}

// input declares an option whose value readArray or readTable takes.
func (g group) input(target *string, name, help string) { g.text(target, name, help).Type = Input }

func (g group) output(target *string, name, help string) { g.text(target, name, help).Type = Output }

// argument declares an input that the command line takes by its position.
func (g group) argument(target *string, name, help string) {
	o := g.text(target, name, help)
	o.Type, o.Positional = Input, true
}

func (c *call) find(name string) *Option {
	if i := slices.IndexFunc(c.declared, func(o *Option) bool { return o.Name == name }); i >= 0 {
		return c.declared[i]
	}
	return nil
}

// setOptions reads the request. An array in memory gets a name that stands for a
// file's, so that what reads it need not tell the two apart.
func (c *call) setOptions(arrays map[string]Array) error {
	texts := map[string]string{}
	maps.Copy(texts, c.Options)
	for name, a := range arrays {
		if o := c.find(name); o != nil && o.Type != Input {
			return fault.Inputf("--%s takes no array", name)
		}
		if err := checkFilled(name, a.Values); err != nil {
			return err
		}
		if texts[name] = a.File; a.File == "" {
			texts[name] = "`" + strings.ReplaceAll(name, "-", "_") + "`"
			c.held[texts[name]] = a
		}
	}
	c.Options = texts
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		switch o, text := c.find(name), texts[name]; {
		case o == nil:
			return fault.Inputf("%s has no option --%s", c.Command, name)
		case text == "" && !o.Positional:
			// A script's unset variable must not count as no option: with --out "" the work would be lost.
			return fault.Inputf("--%s is empty; give it a value, or leave it out", name)
		default:
			if err := o.Set(text); err != nil {
				return fault.Inputf("--%s cannot be %q: %w", name, text, err)
			}
		}
	}
	return nil
}

// given reports whether the user gave an option.
func (c *call) given(name string) bool {
	_, given := c.Options[name]
	return given
}

// refuse names the first of the options that was given, with the reason why it cannot be.
func (c *call) refuse(reason string, names ...string) error {
	if i := slices.IndexFunc(names, c.given); i >= 0 {
		return fault.Inputf("--%s %s", names[i], reason)
	}
	return nil
}

// restate writes those of the options that were given as the words of a POSIX shell.
func (c *call) restate(names ...string) (words []string) {
	for _, name := range names {
		switch o, text := c.find(name), quoted(c.Options[name]); {
		case !c.given(name):
		case o.Positional:
			words = slices.Insert(words, 0, text)
		case o.Type != Bool:
			words = append(words, "--"+name, text)
		case text == "true":
			words = append(words, "--"+name)
		default:
			words = append(words, "--"+name+"="+text)
		}
	}
	return words
}

func quoted(word string) string {
	if word == "" || strings.ContainsAny(word, " \t\n\"'`\\<>&|;()[]{}*?$#!~") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}
