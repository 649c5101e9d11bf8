package gate

import "golang.org/x/sys/unix"

// watch returns what tells, once, whether any of files, or anything in one that is a folder, has been opened, changed or moved since. If that cannot be known, it says yes.
func watch(files []string) (touched func() bool) {
	queue, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return func() bool { return true }
	}
	for i := 0; i < len(files) && err == nil; i++ {
		_, err = unix.InotifyAddWatch(queue, files[i], unix.IN_OPEN|unix.IN_ATTRIB|unix.IN_MOVE_SELF)
	}
	return func() bool {
		_, none := unix.Read(queue, make([]byte, 1024))
		go unix.Close(queue) // which takes the kernel some milliseconds
		return err != nil || none != unix.EAGAIN
	}
}
