package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"syscall"
)

// ErrUnwritable is a disk that is full or a folder that is read-only. What is stored there is whole, and the trouble may pass.
var ErrUnwritable = errors.New("it cannot be written")

type unwritable struct{ sentence error }

func (u unwritable) Error() string   { return u.sentence.Error() }
func (u unwritable) Unwrap() []error { return []error{ErrUnwritable, u.sentence} }

// Full is the ErrUnwritable of a disk with no room.
func Full(cause error) error {
	return unwritable{fmt.Errorf("the disk is full (%w); free some space on it", cause)}
}

// Shut is the ErrUnwritable of a place that takes no writing.
func Shut(cause error) error {
	return unwritable{fmt.Errorf("eternego cannot write to its folder (%w); see that it is writable and that its disk has room", cause)}
}

func full(err error) bool {
	const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		runtime.GOOS == "windows" && (errors.Is(err, handleDiskFull) || errors.Is(err, diskFull))
}

// Unwritable reports whether err comes of a full disk or a read-only folder.
func Unwritable(err error) bool {
	return errors.Is(err, ErrUnwritable) || full(err) || errors.Is(err, syscall.EROFS)
}

// Explain gives the system's word for a full or read-only disk its cure. An error that has one, after a semicolon, stays as it is.
func Explain(err error) error {
	switch {
	case !Unwritable(err) || strings.Contains(err.Error(), "; "):
		return err
	case full(err):
		return Full(err)
	}
	return Shut(err)
}

// refused marks the system's refusal of a step of writing, which cannot be told from that of a read later on.
func refused(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return unwritable{err}
	}
	return err
}
