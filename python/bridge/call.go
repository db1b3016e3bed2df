//go:build cgo

package main

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"
)

// tick is the longest that Python waits before it looks for Ctrl-C.
const tick = 50 * time.Millisecond

// The kinds of event.
const (
	// eventDone has the reply as its input.
	eventDone = iota
	// eventTick has the progress as its input, which may be empty.
	eventTick
	// eventCallback asks for the output of one of the request's functions.
	eventCallback
)

// event is what Python is to do next. Lengths are in bytes.
type event struct {
	kind, function uint64
	input, output  span
}

type span struct{ Address, Bytes uint64 }

// callback is the work of a goroutine that waits for Python.
type callback struct {
	function      int
	input, output []float64
	answered      chan struct{}
}

// call is one request in flight.
type call struct {
	ctx       context.Context
	cancel    context.CancelFunc
	callbacks chan *callback
	progress  atomic.Pointer[[]byte]
	// done is nil until the work starts, and is closed once reply is set.
	done  chan struct{}
	reply []byte
	// lent pins the reply's arrays, and shown the memory of the present event.
	lent, shown runtime.Pinner
	current     *callback
}

func newCall() *call {
	c := &call{callbacks: make(chan *callback)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

func (c *call) start(request []byte) {
	c.done = make(chan struct{})
	go func() {
		defer close(c.done)
		c.reply = c.answer(request)
	}()
}

func (c *call) next() event {
	c.endEvent()
	select {
	case <-c.done:
		return event{kind: eventDone, input: pin(&c.shown, c.reply)}
	case c.current = <-c.callbacks:
		return event{eventCallback, uint64(c.current.function), pin(&c.shown, c.current.input), pin(&c.shown, c.current.output)}
	case <-time.After(tick):
		if progress := c.progress.Load(); progress != nil {
			return event{kind: eventTick, input: pin(&c.shown, *progress)}
		}
		return event{kind: eventTick}
	}
}

func (c *call) endEvent() {
	if c.shown.Unpin(); c.current != nil {
		close(c.current.answered)
		c.current = nil
	}
}

func (c *call) close(patience time.Duration) bool {
	c.cancel()
	c.endEvent()
	if c.done != nil {
		select {
		case <-c.done:
		case <-time.After(patience):
			return false
		}
	}
	c.lent.Unpin()
	return true
}

// ask has Python fill output. Once the call is cancelled it gives zeros, on which the
// library runs to its next look at the context.
func (c *call) ask(function int, output, input []float64) {
	request := &callback{function, input, output, make(chan struct{})}
	select {
	case c.callbacks <- request:
		<-request.answered
	case <-c.ctx.Done():
	}
	if c.ctx.Err() != nil {
		clear(output)
	}
}

func pin[T any](pinner *runtime.Pinner, values []T) span {
	if len(values) == 0 {
		return span{}
	}
	pinner.Pin(&values[0])
	return span{uint64(uintptr(unsafe.Pointer(&values[0]))), uint64(len(values)) * uint64(unsafe.Sizeof(values[0]))}
}

// view returns Python's memory as a slice.
func view[T any](s span) []T {
	if s.Bytes == 0 {
		return []T{}
	}
	first := *(**T)(unsafe.Pointer(&s.Address))
	return unsafe.Slice(first, s.Bytes/uint64(unsafe.Sizeof(*first)))
}
