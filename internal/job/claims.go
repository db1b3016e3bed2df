package job

import (
	"slices"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
)

// claim is a file that the run reads or writes, with the flag that names it.
type claim struct{ flag, path string }

// claimInput records every file that a file or file:name stands for, so that no output
// can replace one. Inputs and outputs may be claimed in any order.
func (c *call) claimInput(flag, spec string) error {
	if len(c.outputs) == 0 && !slices.ContainsFunc(c.declared, func(o *Option) bool { return o.Type == Output && c.given(o.Name) }) {
		return nil // which spares a walk through a large file
	}
	for _, path := range dataio.Files(spec) {
		input := claim{flag, path}
		c.inputs = append(c.inputs, input)
		for _, output := range c.outputs {
			if atomicfile.Same(output.path, path) {
				return overwrites(output, input)
			}
		}
	}
	return nil
}

// claimOutput checks, before the work starts, that a file can be written and
// that the run has no other use for it. An empty path claims nothing.
func (c *call) claimOutput(flag, path string) error {
	if path == "" {
		return nil
	}
	output := claim{flag, path}
	for _, input := range c.inputs {
		if atomicfile.Same(path, input.path) {
			return overwrites(output, input)
		}
	}
	for _, other := range c.outputs {
		if atomicfile.Same(path, other.path) {
			return fault.Inputf("%s and %s both name %s; give each a file of its own", other.flag, flag, path)
		}
	}
	c.outputs = append(c.outputs, output)
	if c.follower {
		return nil
	}
	return atomicfile.Check(path)
}

// claimArrayOutput is claimOutput for --out, whose extension must name a format.
func (c *call) claimArrayOutput(path string) error {
	if err := c.claimOutput("--out", path); err != nil || path == "" || c.follower {
		return err
	}
	return dataio.CheckOutput(path)
}

func overwrites(output, input claim) error {
	return fault.Inputf("%s %s would overwrite the input given as %s; choose another name", output.flag, output.path, input.flag)
}
