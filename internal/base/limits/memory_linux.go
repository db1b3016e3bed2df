package limits

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
)

func systemMemory() float64 {
	root := os.DirFS("/")
	return min(machineMemory(root), containerMemory(root), processMemory(root)) + idleHeap()
}

func machineMemory(root fs.FS) float64 {
	free, ok := number(root, "proc/meminfo", "MemAvailable:")
	if !ok {
		return math.Inf(1)
	}
	swap, _ := number(root, "proc/meminfo", "SwapFree:")
	return 1024 * (free + swap)
}

// containerMemory is the least room in the process's control group and in those
// above it. Cached files do not count as used, since the kernel drops them.
func containerMemory(root fs.FS) float64 {
	room := math.Inf(1)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		limitFile, usedKey := "memory.max", "anon "
		if controller == "memory" { // version 1
			limitFile, usedKey = "memory.limit_in_bytes", "total_rss "
		} else if controller != "" {
			continue
		}
		for group = path.Join("/", group, "child"); group != "/"; {
			group = path.Dir(group)
			folder := path.Join("sys/fs/cgroup", controller, group)
			if limit, ok := number(root, path.Join(folder, limitFile), ""); ok {
				used, _ := number(root, path.Join(folder, "memory.stat"), usedKey)
				room = min(room, max(limit-used, 0))
			}
		}
	}
	return room
}

// processMemory is the room under ulimit -v and ulimit -d.
func processMemory(root fs.FS) float64 {
	room := math.Inf(1)
	for resource, usedKey := range map[int]string{syscall.RLIMIT_AS: "VmSize:", syscall.RLIMIT_DATA: "VmData:"} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			used, _ := number(root, "proc/self/status", usedKey)
			room = min(room, max(float64(limit.Cur)-1024*used, 0))
		}
	}
	return room
}

// idleHeap is memory that the system counts as taken but that Go will reuse.
func idleHeap() float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

// number reads the number that follows key at the start of a line of a file.
func number(root fs.FS, name, key string) (float64, bool) {
	text, _ := fs.ReadFile(root, name)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			value, err := strconv.ParseFloat(word, 64)
			return value, err == nil
		}
	}
	return 0, false
}
