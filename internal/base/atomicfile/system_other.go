//go:build !unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// These systems have no names for descriptors, and no owners in a file's mode.

func duplicate(int) (*os.File, error) { return nil, errors.ErrUnsupported }
func checkDescriptor(int) error       { return errors.ErrUnsupported }
func checkAccess(string) error        { return nil }
func owns(fs.FileInfo) bool           { return true }
func keepOwner(*os.File, fs.FileInfo) {}
