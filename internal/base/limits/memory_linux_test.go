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
			"sys/fs/cgroup/memory/job/memory.stat":           "cache 500\ntotal_rss 100\ntotal_rss_huge 50\ntotal_shmem 200\n",
		},
		2: {
			"proc/self/cgroup":                  "0::/job/step\n",
			"sys/fs/cgroup/memory.max":          "5000\n",
			"sys/fs/cgroup/job/memory.max":      "1000\n",
			"sys/fs/cgroup/job/memory.stat":     "anon 100\nfile 500\nshmem 190\nanon_thp 50\nslab_reclaimable 70\nslab_unreclaimable 10\n",
			"sys/fs/cgroup/job/step/memory.max": "max\n",
		},
	} {
		if got := containerMemory(files(contents)); got != 700 {
			t.Errorf("version %d: the room is %v, want 700", version, got)
		}
	}
}

func TestMemoryHighIsALimit(t *testing.T) {
	for _, c := range []struct {
		most, high string
		want       float64
	}{{"max", "1000", 700}, {"2000", "1000", 700}, {"900", "max", 600}, {"max", "200", 0}} {
		got := containerMemory(files(map[string]string{
			"proc/self/cgroup":          "0::/\n",
			"sys/fs/cgroup/memory.max":  c.most + "\n",
			"sys/fs/cgroup/memory.high": c.high + "\n",
			"sys/fs/cgroup/memory.stat": "anon 300\n",
		}))
		if got != c.want {
			t.Errorf("%+v: the room is %v", c, got)
		}
	}
}

func TestSoftResourceLimitsDecide(t *testing.T) {
	for table, want := range map[string]float64{
		"Max data size   unlimited  unlimited  bytes\nMax address space  2147483648  unlimited  bytes\n": 1<<30 - 2*arenaBytes,
		"Max data size   4096       8192       bytes\nMax address space  unlimited   unlimited  bytes\n": 3072,
	} {
		got := processMemory(files(map[string]string{"proc/self/limits": table, "proc/self/status": "VmSize:\t 1048576 kB\nVmData:\t 1 kB\n"}))
		if got != want {
			t.Errorf("the room is %v, want %v, under\n%s", got, want, table)
		}
	}
}
