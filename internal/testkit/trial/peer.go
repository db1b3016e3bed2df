package trial

import (
	"encoding/json"
	"fmt"
	"math"
	"os"

	"github.com/anchored/anchored"
)

// PeerAnswer is what bench/peers/conic.py prints for a program.
type PeerAnswer struct {
	// Status is empty where the peer was unsure.
	Status  anchored.Status `json:"status"`
	Optimum float64         `json:"optimum"`
}

// Fixture is a program with Clarabel's answer.
type Fixture struct {
	Program  Program    `json:"program"`
	Clarabel PeerAnswer `json:"clarabel"`
}

// Agrees returns how a solution differs from the peer's answer by more than the
// relative tolerance, or nil. An optimum smaller than floor counts as that large.
func (a PeerAnswer) Agrees(s *anchored.Solution, tol, floor float64) error {
	slack := tol * max(math.Abs(a.Optimum), floor)
	switch {
	case s.Status != a.Status:
		return fmt.Errorf("the status is %s, but the peer's %s", s.Status, a.Status)
	case s.Status == anchored.Optimal && !(math.Abs(s.Objective-a.Optimum) <= slack && math.Abs(s.Bound-a.Optimum) <= slack):
		return fmt.Errorf("the objective is %.9g and the bound %.9g, but the peer's optimum %.9g", s.Objective, s.Bound, a.Optimum)
	}
	return nil
}

// WriteJSON saves programs, or anything else, for the peers' scripts.
func WriteJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
