package anchored_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/testkit/trial"
)

// go run ./bench/fixtures writes the programs and Clarabel's answers.
func TestSolveAgreesWithClarabel(t *testing.T) {
	file, err := os.Open("testdata/clarabel.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	count := 0
	for lines := json.NewDecoder(file); lines.More(); count++ {
		var fixture trial.Fixture
		if err := lines.Decode(&fixture); err != nil {
			t.Fatal(err)
		}
		s, err := fixture.Program.Solve(anchored.Options{})
		if err == nil {
			err = fixture.Clarabel.Agrees(s, 1e-5, 0)
		}
		if err != nil {
			t.Errorf("%s: %v", fixture.Program.Name, err)
		}
	}
	if count < 100 {
		t.Errorf("only %d programs were read", count)
	}
}

// This is a slice of go run ./bench campaign.
func TestRandomProgramsGetNoFalseStatus(t *testing.T) {
	count := 300
	if testing.Short() {
		count = 30
	}
	statuses := map[anchored.Status]int{}
	for seed := range uint64(count) {
		for _, c := range []*trial.Case{trial.Draw(seed), trial.Restated(seed)} {
			s, err := c.Solve(anchored.Options{Threads: 1, MaxIter: 5000})
			if err != nil {
				t.Fatalf("%s: %v", c.Name, err)
			}
			if err := c.Judge(s, 1e-6); err != nil {
				t.Errorf("%s: %v", c.Name, err)
			}
			statuses[s.Status]++
		}
	}
	optimal, infeasible, unbounded := statuses[anchored.Optimal], statuses[anchored.Infeasible], statuses[anchored.Unbounded]
	if min(optimal, infeasible, unbounded) == 0 || 100*(optimal+infeasible+unbounded) < 98*2*count {
		t.Errorf("too few of each kind are proven: %v", statuses)
	}
}

// Programs like these are one in thousands, too few for a slice of the campaign to meet.
func TestRareProgramsGetNoFalseStatus(t *testing.T) {
	for kind, seeds := range map[string][]uint64{
		"columns whose scales nothing ties together":  {115789, 140082, 176447, 204285, 340877, 511567},
		"a faint gain along nearly equal columns":     {121951, 139838, 182715, 207720, 220906},
		"a level ray, or an optimum of 0":             {107570, 133431, 182469, 190879, 201327, 664678, 707909, 1255150, 3478558},
		"large multipliers that cancel":               {162002, 163427, 171569, 204159},
		"a conflict that is only rounding":            {153360, 324930, 429705, 530655, 4029738, 4612883, 4972715},
		"a ray whose gain is only rounding":           {406494, 577029, 4337839, 4828631},
		"a faint gain along an empty column":          {854194, 9046446},
		"a row that its scaling makes too long":       {116302, 198984, 522898, 709155, 1201453, 1224530, 1241427},
		"an oracle that is flat where a search ran":   {705539, 739370, 4248031},
		"an oracle that overflows where a search ran": {129365, 137264, 203257, 3493696, 4032188},
	} {
		for _, seed := range seeds {
			c := trial.Restated(seed)
			s, err := c.Solve(anchored.Options{Threads: 1, MaxIter: 20_000})
			if err == nil {
				err = c.Judge(s, 1e-6)
			}
			if err != nil {
				t.Errorf("%s: %s: %v", kind, c.Name, err)
			}
		}
	}
}
