package programs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Arguments saves the program under the names that path gives, and returns the
// command line that solves it.
func (d *Drawn) Arguments(path func(name string) string) ([]string, error) {
	flag, file := "--design", path("A.npy")
	design := &dataio.Array{Shape: []int{d.Rows, d.Cols}, Complex: d.Complex, Data: d.Design}
	write := func() error { return dataio.Write(file, design) }
	observed := &dataio.Array{Shape: []int{d.Rows}, Data: d.Y}
	switch {
	case d.Masks != nil:
		stack := []int{len(d.Masks), d.Shape[0], d.Shape[1]}
		flag, design.Shape, design.Data, observed.Shape = "--masks", stack, kernel.Reals(slices.Concat(d.Masks...)), stack
	case d.RowStart != nil:
		file, write = path("A.npz"), func() error { return d.writeSparse(file) }
	}
	if err := write(); err != nil {
		return nil, err
	}
	args := []string{
		"solve", flag, file, "--obs", path("y.npy"), "--model", d.Model.Name,
		"--anchor", cmp.Or(d.recipe, "auto"), "--budget", fmt.Sprint(d.Budget),
	}
	if d.Model.Units > 0 {
		args = append(args, "--units", fmt.Sprint(d.Model.Units))
	}
	if d.L1 > 0 {
		args = append(args, "--l1", fmt.Sprint(d.L1))
	}
	if d.Nuclear > 0 {
		args = append(args, "--nuclear", fmt.Sprint(d.Nuclear), "--shape", fmt.Sprintf("%dx%d", d.Shape[0], d.Shape[1]))
	}
	return args, dataio.Write(path("y.npy"), observed)
}
