package limits

import (
	"testing"
	"testing/fstest"
)

func files(contents map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range contents {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func TestMachineMemoryCountsSwap(t *testing.T) {
	if got := machineMemory(files(map[string]string{"proc/meminfo": "MemFree: 1 kB\nMemAvailable:   30 kB\nSwapFree: 2 kB\n"})); got != 32*1024 {
		t.Errorf("got %v", got)
	}
}

func TestTightestControlGroupDecides(t *testing.T) {
	for version, contents := range map[int]map[string]string{
		1: {
			"proc/self/cgroup": "5:cpu:/other\n4:memory:/job\n",
			"sys/fs/cgroup/memory/job/memory.limit_in_bytes": "1000\n",
			"sys/fs/cgroup/memory/job/memory.stat":           "cache 500\ntotal_rss 300\n",
		},
		2: {
			"proc/self/cgroup":                  "0::/job/step\n",
			"sys/fs/cgroup/memory.max":          "5000\n",
			"sys/fs/cgroup/job/memory.max":      "1000\n",
			"sys/fs/cgroup/job/memory.stat":     "anon 300\nfile 500\n",
			"sys/fs/cgroup/job/step/memory.max": "max\n",
		},
	} {
		if got := containerMemory(files(contents)); got != 700 {
			t.Errorf("version %d: the room is %v, want 700", version, got)
		}
	}
}
