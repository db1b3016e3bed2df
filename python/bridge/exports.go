// Command bridge is the shared library behind the Python package. Build it with
// -buildmode=c-shared.
//
// A call runs on goroutines, while the Python thread that made it waits in
// anchored_next. That returns whenever there is a function of the user's to call, and
// at every tick, so callbacks and Ctrl-C are both handled on the caller's own thread.
package main

// #include <stdint.h>
import "C"

import (
	"runtime/cgo"
	"time"
	"unsafe"

	"github.com/anchored/anchored/internal/job"
)

func main() {}

func callOf(handle C.uintptr_t) *call { return cgo.Handle(handle).Value().(*call) }

//export anchored_open
func anchored_open() C.uintptr_t { return C.uintptr_t(cgo.NewHandle(newCall())) }

// anchored_start begins the request, which is JSON. The memory that it points to is
// borrowed until anchored_close succeeds.
//
//export anchored_start
func anchored_start(handle C.uintptr_t, request *C.char) {
	callOf(handle).start([]byte(C.GoString(request)))
}

// anchored_next ends the last event, waits for the next, and describes it in six words.
//
//export anchored_next
func anchored_next(handle C.uintptr_t, words *C.uint64_t) {
	*(*event)(unsafe.Pointer(words)) = callOf(handle).next()
}

// anchored_close cancels the call. It returns 1 and frees the handle once the work has
// ended, or 0 if that takes longer than the given time.
//
//export anchored_close
func anchored_close(handle C.uintptr_t, milliseconds C.int) C.int {
	if !callOf(handle).close(time.Duration(milliseconds) * time.Millisecond) {
		return 0
	}
	cgo.Handle(handle).Delete()
	return 1
}

// anchored_forget frees the page of a reply.
//
//export anchored_forget
func anchored_forget(page C.uintptr_t) { cgo.Handle(page).Delete() }

func keepPage(page *job.Report) uintptr { return uintptr(cgo.NewHandle(page)) }

func keptPage(page uintptr) *job.Report { return cgo.Handle(page).Value().(*job.Report) }
