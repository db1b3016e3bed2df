// Command gen writes the assembly of package kernel. It is a module of its own,
// so that the library does not depend on avo. Run it by go generate in the parent directory.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	name := flag.String("isa", "", "AVX2 or AVX512")
	flag.Parse()
	set, known := map[string]isa{"AVX2": {name: "AVX2", lanes: 4}, "AVX512": {name: "AVX512", lanes: 8}}[*name]
	if !known {
		log.Fatal("-isa must be AVX2 or AVX512")
	}
	build.ConstraintExpr("!noasm")
	set.declareMasks()
	set.axpy()
	set.scaleRows()
	set.halve()
	set.packPairs()
	set.exp()
	set.log()
	set.root()
	set.largest()
	set.combine()
	if !set.wide() {
		set.pairSums()
		set.scalePairs()
		set.narrow()
	}
	for _, stored := range []element{double, single} {
		set.dot(stored)
		set.squares(stored)
		set.pack(stored)
		for vectors := 1; vectors <= 2; vectors++ {
			set.project(stored, vectors)
			set.accumulate(stored, vectors)
		}
	}
	pairs := set
	pairs.paired = true
	for vectors := 1; vectors <= 2; vectors++ {
		for _, stored := range []element{double, single} {
			pairs.project(stored, vectors)
			pairs.accumulate(stored, vectors)
		}
	}
	for rows := 1; rows <= set.lanes; rows *= 2 {
		for vectors := 1; vectors <= panelVectors; vectors++ {
			set.update(tile{rows, vectors, double})
			set.update(tile{rows, vectors, single})
			pairs.update(tile{rows, vectors, double})
		}
	}
	build.Generate()
}
