package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

// usage shows a command's flags under their headings.
func usage(cmd *cobra.Command, sets []*pflag.FlagSet) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", cmd.Example)
	}
	rest := pflag.NewFlagSet("Other flags", pflag.ContinueOnError)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.ContainsFunc(sets, func(set *pflag.FlagSet) bool { return set.Lookup(flag.Name) != nil }) {
			rest.AddFlag(flag)
		}
	})
	for _, set := range append(slices.Clone(sets), rest) {
		if set.HasAvailableFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", set.Name(), set.FlagUsagesWrapped(helpWidth))
		}
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
	return err
}

// suggestFlag adds to the error for an unknown flag the commands that do take
// it, or else the flags with a similar name.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	name := unknown.GetSpecifiedName()
	var owners []string
	for _, other := range cmd.Root().Commands() {
		if other.Flags().Lookup(name) != nil {
			owners = append(owners, other.Name())
		}
	}
	if len(owners) > 0 {
		return fmt.Errorf("--%s is a flag of %s, not of %s", name, strings.Replace(strings.Join(owners, " and "), " and ", ", ", max(len(owners)-2, 0)), cmd.Name())
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	if similar := similarNames("--"+name, known); len(similar) > 0 {
		return fmt.Errorf("%w; did you mean %s?", err, strings.Join(similar, " or "))
	}
	return err
}

// similarNames borrows cobra's search for commands with a similar name.
func similarNames(name string, known []string) []string {
	parent := &cobra.Command{SuggestionsMinimumDistance: 2}
	for _, candidate := range known {
		parent.AddCommand(&cobra.Command{Use: candidate, Run: func(*cobra.Command, []string) {}})
	}
	return parent.SuggestionsFor(name)
}
