package job

import "testing"

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]byteSize{
		"500MB": 5e8, "8GiB": 8 << 30, "1.5 g": 1.5e9, "64m": 64e6, "2e9": 2e9, "1kB": 1000,
		"500": 0, "-1GB": 0, "GB": 0, "nanGB": 0, "3 parsecs": 0, "": 0,
	} {
		if got, err := parseBytes(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q is %g bytes, with the error %v", text, got, err)
		}
	}
}
