package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/dataio"
)

func init() {
	register(suite{"read", "reading files at one and ten times the size, and 1 GB, beside NumPy, SciPy, pandas and h5py", runRead})
}

// readCase is a file that peers/files.py writes, at its smaller size.
type readCase struct {
	name       string
	rows, cols int
}

var readCases = []readCase{
	{"rows.npy", 12500, 1000}, {"columns.npy", 12500, 1000}, {"stored.npz", 2000, 1000}, {"sparse.npz", 2000, 1000},
	{"plain.mat", 2000, 1000}, {"compressed.mat", 1000, 1000}, {"dense.mtx", 2000, 100}, {"table.csv", 50000, 10},
	{"table.parquet", 500000, 10}, {"gzip.h5", 191, 512 * 512}, {"bitshuffle.h5", 191, 512 * 512},
}

type reading struct {
	ours, peer          time.Duration
	fileSize, allocated float64
}

func runRead(env *harness.Env) error {
	fmt.Print("The median of three reads from the page cache. Growth is the figure over that for a tenth of the rows.\n\n")
	harness.Header("File", "Size", "Time", "Peer's time", "Ours / peer's", "Time's growth", "Allocated", "Its growth")
	for _, c := range readCases {
		if !env.Wants(c.name) {
			continue
		}
		small, err := c.measure(env, 1)
		if err != nil {
			return err
		}
		large, err := c.measure(env, 10)
		if err != nil {
			return err
		}
		harness.Row(fmt.Sprintf("%s, %d x %d", c.name, 10*c.rows, c.cols), limits.Bytes(large.fileSize), large.ours, large.peer,
			large.ours.Seconds()/large.peer.Seconds(), large.ours.Seconds()/small.ours.Seconds(), limits.Bytes(large.allocated), large.allocated/small.allocated)
	}
	return nil
}

func (c readCase) measure(env *harness.Env, factor int) (r reading, err error) {
	path := env.Path(c.name)
	defer os.Remove(path)
	if _, err := env.Python(nil, "files.py", "write", path, strconv.Itoa(factor*c.rows), strconv.Itoa(c.cols)); err != nil {
		return r, err
	}
	var peer struct{ Seconds float64 }
	if _, err := env.Python(&peer, "files.py", "read", path); err != nil {
		return r, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return r, err
	}
	r.peer, r.fileSize = harness.Seconds(peer.Seconds), float64(info.Size())
	r.ours, err = harness.Median(3, func() (time.Duration, error) {
		// Each read pays for fresh pages, as a new process does.
		debug.FreeOSMemory()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		began := time.Now()
		err := c.read(path)
		elapsed := time.Since(began)
		runtime.ReadMemStats(&after)
		r.allocated = float64(after.TotalAlloc - before.TotalAlloc)
		return elapsed, err
	})
	return r, err
}

// read gives a table where the peer gives a data frame.
func (c readCase) read(path string) (err error) {
	if strings.HasPrefix(c.name, "table.") {
		_, err = dataio.ReadTable(path, dataio.Options{})
	} else {
		_, err = dataio.Read(path, dataio.Options{})
	}
	return err
}
