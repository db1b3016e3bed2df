package poll

import "testing"

func TestWhenTheStartsAgree(t *testing.T) {
	type result struct {
		misfit float64
		same   bool
	}
	other, again := result{1.1, false}, result{1, true}
	for name, c := range map[string]struct {
		witnesses int
		results   []result
		want      bool
	}{
		"too good for a failed search": {0, nil, true},
		"found once":                   {1, []result{other}, false},
		"found again at once":          {1, []result{again}, true},
		"one of many like minima":      {1, []result{other, other, again}, false},
		"clear of all others":          {1, []result{{2, false}, {3, false}, again}, true},
		"beaten by another answer":     {2, []result{again, {0.9, false}}, false},
		"much improved, so new":        {1, []result{{0.5, true}}, false},
		"every start may end there":    {Never, []result{again, again, again}, false},
	} {
		var p Poll
		p.Add(Vote{Misfit: 1, Witnesses: c.witnesses}, false)
		for _, r := range c.results {
			p.Add(Vote{Misfit: r.misfit, Witnesses: c.witnesses}, r.same)
		}
		if p.Confirmed() != c.want {
			t.Errorf("%s: confirmed is %v", name, !c.want)
		}
	}
}
