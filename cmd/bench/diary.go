package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"eternego/home/disk"
	"eternego/panel/api"
	"eternego/panel/client"
)

const megabyte = 1_000_000

// diary writes a 200 MB home, half of it incompressible, and then a night in which nothing has changed.
func (b *bench) diary() error {
	return b.withRig(func(r *rig) error {
		her, err := r.create("Ada", compatible)
		for i := 0; err == nil && i < 200; i++ {
			data := []byte(strings.Repeat(line(i)+"\n", megabyte/50)[:megabyte])
			if i%2 == 0 {
				_, _ = rand.Read(data) // it never fails
			}
			err = disk.Folder(her.Home).Write(fmt.Sprint("media/", i), data)
		}
		if err != nil {
			return err
		}
		time.Sleep(rest)
		atRest := r.private()
		first, peak, err := r.night()
		if err != nil {
			return err
		}
		before, err := r.diarySize()
		if err != nil {
			return err
		}
		next, _, err := r.night()
		if err != nil {
			return err
		}
		after, err := r.diarySize()
		floor, failed := median(1, func(int) error { return r.root.Fill("copy", copyOf(disk.Folder(her.Home).Sub("media"))) })
		err = errors.Join(err, failed)
		b.report(
			figure{name: "Diary of a 200 MB home", unit: "ms", value: first, floor: floor, target: 3000},
			figure{name: "  private memory beyond that at rest", unit: "MiB", value: peak - atRest, target: 64},
			figure{name: "The next night, nothing changed", unit: "ms", value: next, target: 500},
			figure{name: "  added to her diary", unit: "MB", value: (after - before) / megabyte, target: 1})
		return err
	})
}

// copyOf writes the files of a folder one after another, as they are.
func copyOf(folder disk.Folder) func(*os.File) error {
	return func(out *os.File) error {
		files, err := folder.List(".")
		for i := 0; i < len(files) && err == nil; i++ {
			var data []byte
			if data, err = folder.Read(files[i].Name()); err == nil {
				_, err = out.Write(data)
			}
		}
		return err
	}
}

// watching runs work, and returns how long it took and the most private memory that the daemon held meanwhile.
func (r *rig) watching(work func() error) (ms, peak float64, err error) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		ms, err = median(1, func(int) error { return work() })
	}()
	for {
		select {
		case <-ended:
			return ms, peak, err
		case <-time.After(5 * time.Millisecond):
			peak = max(peak, r.private())
		}
	}
}

func (r *rig) night() (ms, peak float64, err error) {
	return r.watching(func() error { return r.Post(r.ctx, client.Hers("", "/sleep"), nil, nil) })
}

func (r *rig) diarySize() (bytes float64, err error) {
	var hers api.Diary
	err = r.Get(r.ctx, client.Hers("", "/diary"), &hers)
	for _, entry := range hers.Entries {
		bytes += float64(entry.Size)
	}
	return bytes, err
}
