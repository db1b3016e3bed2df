// Command anchored solves equations of convex functions by anchored regression.
// Run "anchored help" for its commands.
package main

import (
	"os"

	"github.com/anchored/anchored/internal/cli"
)

func main() { os.Exit(cli.Main()) }
