package disk

import (
	"errors"
	"runtime"
	"syscall"
	"time"
)

// whenFree tries for two seconds on Windows, where nothing can be renamed while a virus scanner or the indexer has it open.
func whenFree(try func() error) error {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	for wait := time.Millisecond; ; wait *= 2 {
		err := try()
		if inUse := runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation)); !inUse || wait > 2*time.Second {
			return err
		}
		time.Sleep(wait)
	}
}
