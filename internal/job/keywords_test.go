package job

import "testing"

func TestKeywords(t *testing.T) {
	for message, want := range map[string]string{
		"add --drop-missing to leave out such rows":    "add drop_missing=True to leave out such rows",
		"give --model abs, or --l1 0.05.":              "give model='abs', or l1=0.05.",
		"--max-iter is empty; add --shape RxC":         "`max_iter` is empty; add shape=...",
		"--truth `truth` has the shape 3":              "`truth` has the shape 3",
		"as in --anchor sparse:10; use 'anchored fit'": "as in anchor='sparse:10'; use anchored.fit",
		"cannot read my--file.csv":                     "cannot read my--file.csv",
	} {
		if got := Keywords(message); got != want {
			t.Errorf("%q becomes %q, want %q", message, got, want)
		}
	}
}
