package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The usual headings for flags, in the order that the help shows them. Any
// other heading comes before the last two.
const (
	groupData      = "Data"
	groupModel     = "Model"
	groupStructure = "Structure"
	groupSolver    = "Solver"
	groupOutput    = "Output"
)

const helpWidth = 100

// flagGroups collects a command's flags under headings.
type flagGroups struct{ sets []*pflag.FlagSet }

// flags returns the set of flags that the help shows under a heading.
func (g *flagGroups) flags(heading string) *pflag.FlagSet {
	for _, set := range g.sets {
		if set.Name() == heading {
			return set
		}
	}
	set := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	set.SortFlags = false
	g.sets = append(g.sets, set)
	return set
}

// attach gives the flags to a command, once all of them are defined.
func (g *flagGroups) attach(cmd *cobra.Command) {
	order := map[string]int{groupData: -3, groupModel: -2, groupStructure: -1, groupSolver: 1, groupOutput: 2}
	slices.SortStableFunc(g.sets, func(a, b *pflag.FlagSet) int { return cmp.Compare(order[a.Name()], order[b.Name()]) })
	for _, set := range g.sets {
		cmd.Flags().AddFlagSet(set)
	}
	cmd.SetUsageFunc(g.usage)
}

func (g *flagGroups) usage(cmd *cobra.Command) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", cmd.Example)
	}
	rest := pflag.NewFlagSet("Other flags", pflag.ContinueOnError)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.ContainsFunc(g.sets, func(set *pflag.FlagSet) bool { return set.Lookup(flag.Name) != nil }) {
			rest.AddFlag(flag)
		}
	})
	for _, set := range append(slices.Clone(g.sets), rest) {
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
		return fmt.Errorf("--%s is a flag of %s, not of %s", name, listed(owners, "and"), cmd.Name())
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	if similar := similarNames("--"+name, known); len(similar) > 0 {
		return fmt.Errorf("%w; did you mean %s?", err, listed(similar, "or"))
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

// listed joins names as a sentence does: "a, b or c".
func listed(names []string, conjunction string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
}
