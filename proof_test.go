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

// In this program no row joins the two columns, so nothing ties their scales together,
// and the balancing sets them thirty decades apart.
func TestAColumnOfItsOwnDoesNotHideTheGainOfAnother(t *testing.T) {
	c := trial.Restated(115789)
	s, err := c.Solve(anchored.Options{Threads: 1})
	if err == nil {
		err = c.Judge(s, 1e-6)
	}
	if err != nil {
		t.Error(err)
	}
}
