// Rank is one process of the cluster suite. Rank 0 prints the times as JSON.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/anchored/anchored/bench/internal/ranktimes"
	"github.com/anchored/anchored/internal/engine/cluster"
)

func main() {
	err := cluster.Run(func(ranks cluster.Reducer) error {
		times := ranktimes.Measure(ranks)
		if ranks.Rank() > 0 {
			return nil
		}
		return json.NewEncoder(os.Stdout).Encode(times)
	})
	if err != nil {
		log.Fatal(err)
	}
}
