package cli

// claim is a file that the run reads or writes, with the flag that names it.
type claim struct{ flag, path string }
