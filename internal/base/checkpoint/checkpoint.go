// Package checkpoint keeps the state of a run in a file that survives a kill
// at any moment.
package checkpoint

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
)

const (
	// minInterval is the least time between two saves that Due asks for.
	minInterval = 500 * time.Millisecond
	// restFactor spaces slow saves, so that they take a twentieth of the run at most.
	restFactor = 20
)

// File is an open checkpoint: states under keys. Its methods are safe to call
// from several goroutines, and do nothing on a nil *File.
type File struct {
	path   string
	opened time.Time
	// next is the time since opened at which a save is due. The first is due at
	// once, so that even a short run ties the file to its problem.
	next atomic.Int64

	mu sync.Mutex
	contents
}

// Open reads the checkpoint at path, or prepares a new one. It refuses a file
// that was saved with another fingerprint. An empty path gives a nil *File.
func Open(path, fingerprint string) (*File, error) {
	if path == "" {
		return nil, nil
	}
	if err := atomicfile.Check(path); err != nil {
		return nil, err
	}
	f := &File{path: path, opened: time.Now(), contents: contents{fingerprint, map[string][]byte{}}}
	saved, err := read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, errEmpty):
		return f, nil
	case err != nil:
		return nil, fault.Inputf("cannot resume from %s: %w", path, atomicfile.Cause(err))
	case saved.fingerprint != fingerprint:
		return nil, fault.Inputf("the checkpoint %s belongs to a different problem: the data, the model or the options have changed; delete it to start again, or name another file", path)
	}
	f.contents = saved
	return f, nil
}

func read(path string) (contents, error) {
	file, err := os.Open(path)
	if err != nil {
		return contents{}, err
	}
	defer file.Close()
	return decode(file)
}

// Load sets *state to what was saved under key, and reports whether there was any.
func (f *File) Load(key string, state any) (bool, error) {
	if f == nil {
		return false, nil
	}
	f.mu.Lock()
	data, ok := f.states[key]
	f.mu.Unlock()
	if !ok {
		return false, nil
	}
	// Gob leaves out zero fields, which would keep whatever state holds now.
	reflect.ValueOf(state).Elem().SetZero()
	stored, err := asStored(reflect.ValueOf(state))
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(stored)
	}
	if err != nil {
		return false, fault.Inputf("cannot resume %s from %s: %w; delete the file to start again", key, f.path, err)
	}
	return true, nil
}

// Put records state under key for the next Save or Flush to write. The state's
// exported fields are copied, under the names in their tags, and floats keep every bit.
func (f *File) Put(key string, state any) error {
	if f == nil {
		return nil
	}
	var data bytes.Buffer
	copied := reflect.New(reflect.TypeOf(state))
	copied.Elem().Set(reflect.ValueOf(state))
	stored, err := asStored(copied)
	if err == nil {
		err = gob.NewEncoder(&data).Encode(stored)
	}
	if err != nil {
		return fmt.Errorf("checkpoint %s: %w", key, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.states[key] = data.Bytes()
	return nil
}

// Delete drops the state under key from the next Save or Flush.
func (f *File) Delete(key string) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.states, key)
}

// Save is Put followed by Flush.
func (f *File) Save(key string, state any) error {
	if err := f.Put(key, state); err != nil {
		return err
	}
	return f.Flush()
}

// Flush replaces the file, atomically, with the states under all keys.
func (f *File) Flush() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	start := time.Now()
	err := atomicfile.Write(f.path, func(w io.Writer) error { return f.encode(w) })
	f.next.Store(int64(time.Since(f.opened) + max(minInterval, restFactor*time.Since(start))))
	return err
}

// Due reports whether it is time to save. It is cheap enough for every iteration.
func (f *File) Due() bool {
	return f != nil && int64(time.Since(f.opened)) >= f.next.Load()
}
