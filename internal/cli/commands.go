package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/anchored/anchored/internal/job"
)

// flag puts an option's text in a request, once the option has checked it.
type flag struct {
	option *job.Option
	texts  map[string]string
}

func (f flag) String() string { return f.texts[f.option.Name] }
func (f flag) Type() string   { return string(f.option.Type) }

func (f flag) Set(text string) error {
	if earlier := f.String(); earlier != "" && f.option.Type == job.List {
		text = earlier + "," + text
	}
	if f.texts[f.option.Name] = text; text == "" {
		return nil // the job says what is wrong with that
	}
	return f.option.Set(text)
}

// newCommand derives a command's flags and arguments from its options.
func (a *app) newCommand(c *job.Command) *cobra.Command {
	cmd := &cobra.Command{Use: c.Name, Short: c.Short, Long: c.Long, Example: c.Example}
	texts := map[string]string{}
	var positional []string
	var sets []*pflag.FlagSet
	for _, o := range c.Options {
		if o.Positional {
			positional = append(positional, o.Name)
			cmd.Use += " " + strings.Replace(strings.ToUpper(o.Name), "TABLE", "[TABLE]", 1)
			continue
		}
		at := slices.IndexFunc(sets, func(set *pflag.FlagSet) bool { return set.Name() == o.Heading })
		if at < 0 {
			at, sets = len(sets), append(sets, pflag.NewFlagSet(o.Heading, pflag.ContinueOnError))
			sets[at].SortFlags = false
		}
		f := sets[at].VarPF(flag{o, texts}, o.Name, "", o.Help)
		if cmd.Flags().AddFlag(f); o.Type == job.Bool {
			f.NoOptDefVal = "true"
		}
	}
	cmd.SetUsageFunc(func(cmd *cobra.Command) error { return usage(cmd, sets) })
	cmd.Args = argumentCheck(positional)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		for i, text := range args {
			texts[positional[i]] = text
		}
		return a.run(job.Request{Command: c.Name, Options: texts})
	}
	return cmd
}

// argumentCheck requires every argument but a table.
func argumentCheck(positional []string) cobra.PositionalArgs {
	switch {
	case positional == nil:
		return cobra.NoArgs
	case !slices.Contains(positional, "table"):
		return cobra.ExactArgs(len(positional))
	}
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == len(positional) || len(args) == len(positional)-1:
			return nil
		case len(positional) > 1:
			return errors.New("give the file of 'anchored fit --save', and then one table or --design FILE")
		}
		return errors.New("only one table can be given, and there are " + strings.Join(args, " and ") + "; give arrays with --design and --obs")
	}
}
