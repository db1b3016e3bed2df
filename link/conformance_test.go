package link_test

import (
	"testing"

	"github.com/anchored/anchored/internal/testkit/conformance"
	"github.com/anchored/anchored/link"
)

// plain hides a link's optional methods, as a user's link lacks them.
type plain struct{ link.Link }

func TestLinksConform(t *testing.T) {
	built := func(g link.Link, err error) link.Link {
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	weights := []float64{0.5, 2, 1}
	for name, c := range map[string]struct {
		g     link.Link
		width int
	}{
		"linear":            {link.Linear(), 1},
		"square":            {link.Square(), 1},
		"complex square":    {link.Square(), 2},
		"abs":               {link.Abs(), 1},
		"complex abs":       {link.Abs(), 2},
		"relu":              {link.ReLU(), 1},
		"softplus":          {link.Softplus(), 1},
		"softplus2":         {link.Softplus2(), 1},
		"exp":               {link.Exp(), 1},
		"logistic":          {link.Logistic(), 1},
		"max":               {link.Max(3), 3},
		"logsumexp":         {built(link.LogSumExp(3, 1.5)), 3},
		"relu network":      {built(link.Network(link.ReLU(), weights)), 3},
		"abs network":       {built(link.Network(link.Abs(), weights)), 3},
		"square network":    {built(link.Network(link.Square(), weights)), 3},
		"softplus network":  {built(link.Network(link.Softplus(), weights)), 3},
		"softplus2 network": {built(link.Network(link.Softplus2(), weights)), 3},
		"polyhedral sum":    {sumOf(link.Max(3), built(link.Network(link.ReLU(), weights))), 3},
		"smooth sum":        {sumOf(built(link.LogSumExp(3, 1.5)), link.Square()), 3},
		"mixed sum":         {sumOf(built(link.LogSumExp(3, 1.5)), built(link.Network(link.ReLU(), weights)), link.Abs()), 3},
		"radial sum":        {sumOf(link.Abs(), link.Square()), 2},
	} {
		t.Run(name, func(t *testing.T) { conformance.Link(t, c.g, c.width) })
		t.Run(name+" without fast paths", func(t *testing.T) { conformance.Link(t, plain{c.g}, c.width) })
	}
}
