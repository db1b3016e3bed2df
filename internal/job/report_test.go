package job

import "testing"

func TestSummaryWrapsUnderItsLabels(t *testing.T) {
	var s Report
	s.linef("Status", "one two three four\nfive")
	s.linef("File", "a-name-that-is-too-long.npy")
	for width, want := range map[int]string{
		0:  "Status  one two three four\n        five\nFile    a-name-that-is-too-long.npy\n",
		21: "Status  one two three\n        four\n        five\nFile    a-name-that-is-too-long.npy\n",
	} {
		if got := s.Text(width); got != want {
			t.Errorf("at width %d the summary is\n%s", width, got)
		}
	}
}
