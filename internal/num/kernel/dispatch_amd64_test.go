//go:build !noasm

package kernel

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The generator notes above each routine which extensions its instructions belong to.
func TestEveryExtensionInUseIsTestedFor(t *testing.T) {
	routine := regexp.MustCompile(`// Requires: (.*)\nTEXT ·(\w+)`)
	everywhere := map[string]bool{"MMX+": true, "SSE": true, "SSE2": true, "CMOV": true}
	for _, file := range []string{"avx2_amd64.s", "avx512_amd64.s", "../fft/kernels_amd64.s"} {
		text, err := os.ReadFile(file)
		routines := routine.FindAllStringSubmatch(string(text), -1)
		if err != nil || len(routines) != strings.Count(string(text), "\nTEXT ") {
			t.Fatalf("%s does not say what each routine requires (%v)", file, err)
		}
		for _, match := range routines {
			for name := range strings.SplitSeq(match[1], ", ") {
				_, narrow := extensions[avx2][name]
				_, wide := extensions[avx512][name]
				if tested := narrow || wide && strings.HasSuffix(match[2], "AVX512"); !tested && !everywhere[name] {
					t.Errorf("%s needs %s, which detect does not test for", match[2], name)
				}
			}
		}
	}
}
