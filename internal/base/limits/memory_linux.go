package limits

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

func systemMemory() float64 {
	root := os.DirFS("/")
	// The system counts as taken some memory that Go will reuse.
	return min(machineMemory(root), containerMemory(root), processMemory(root)+runtimeBytes("heap/released")) + runtimeBytes("heap/free")
}

// Peak returns the most memory that the process has held at one time. Unlike the
// figure of getrusage, it owes nothing to the program that started this one.
func Peak() float64 {
	if kilobytes, ok := number(os.DirFS("/"), "proc/self/status", "VmHWM:"); ok {
		return 1024 * kilobytes
	}
	return runtimeBytes("total")
}

func machineMemory(root fs.FS) float64 {
	free, ok := number(root, "proc/meminfo", "MemAvailable:")
	if !ok {
		return math.Inf(1)
	}
	swap, _ := number(root, "proc/meminfo", "SwapFree:")
	return 1024 * (free + swap)
}

// accounting names what a version of control groups keeps about memory, as in the
// kernel's admin-guide/cgroup-v2 and cgroup-v1/memory.
type accounting struct {
	// limits are files. Above memory.high a process is not killed, but slowed to a crawl.
	limits []string
	// held are the keys of memory.stat that the kernel cannot drop. Cached files are
	// not among them, except for shmem: the files of a tmpfs have no disk to go to.
	held []string
}

// accountings is keyed by the controller in /proc/self/cgroup, which version 2 leaves empty.
var accountings = map[string]accounting{
	"":       {[]string{"memory.max", "memory.high"}, []string{"anon", "shmem", "slab_unreclaimable", "kernel_stack", "pagetables", "sock"}},
	"memory": {[]string{"memory.limit_in_bytes"}, []string{"total_rss", "total_shmem"}},
}

// containerMemory is the least room in the process's control group and in those above it.
func containerMemory(root fs.FS) float64 {
	room := math.Inf(1)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		for group = path.Join("/", group, "child"); group != "/"; {
			group = path.Dir(group)
			room = min(room, accountings[controller].room(root, path.Join("sys/fs/cgroup", controller, group)))
		}
	}
	return room
}

func (a accounting) room(root fs.FS, folder string) float64 {
	room := math.Inf(1)
	for _, name := range a.limits {
		if limit, ok := number(root, path.Join(folder, name), ""); ok {
			room = min(room, limit)
		}
	}
	if math.IsInf(room, 1) {
		return room
	}
	stat, _ := fs.ReadFile(root, path.Join(folder, "memory.stat"))
	for _, key := range a.held {
		used, _ := numberIn(string(stat), key+" ")
		room -= used
	}
	return max(room, 0)
}

// arenaBytes is the step in which Go takes address space. It reserves up to one more
// to align it, and ends the process if the system refuses.
const arenaBytes = 64 << 20

// processMemory is the room under ulimit -v and ulimit -d.
func processMemory(root fs.FS) float64 {
	room := math.Inf(1)
	for _, resource := range []struct {
		limit, used string
		reserve     float64
	}{{"Max address space", "VmSize:", 2 * arenaBytes}, {"Max data size", "VmData:", 0}} {
		if limit, ok := number(root, "proc/self/limits", resource.limit); ok {
			used, _ := number(root, "proc/self/status", resource.used)
			room = min(room, max(limit-1024*used-resource.reserve, 0))
		}
	}
	return room
}

// number reads the number that follows key at the start of a line of a file.
func number(root fs.FS, name, key string) (float64, bool) {
	text, _ := fs.ReadFile(root, name)
	return numberIn(string(text), key)
}

func numberIn(text, key string) (float64, bool) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			value, err := strconv.ParseFloat(word, 64)
			return value, err == nil
		}
	}
	return 0, false
}
