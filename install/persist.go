package install

import (
	"context"
	"strconv"
	"time"

	"eternego/home"
)

// startsFile counts the starts in a row that have not lasted. It outlives a crash, which the system answers with a new process at once.
const startsFile = "logs/starts"

// Persist calls run until it ends well or ctx does. After each failure or crash in a row it waits twice as long, up to five minutes.
func Persist(ctx context.Context, root home.Root, run func() error) {
	const first, longest = time.Second, 5 * time.Minute
	forget := func() { _ = root.Remove(startsFile) } // one that stays costs a wait
	text, _ := root.ReadText(startsFile)
	failures, _ := strconv.Atoi(text)
	for ; ctx.Err() == nil; failures++ {
		if failures > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(min(first<<min(failures-1, 16), longest)):
			}
		}
		if ctx.Err() != nil {
			break
		}
		_ = root.Write(startsFile, []byte(strconv.Itoa(failures+1))) // a full disk must not keep her down
		began := time.Now()
		err := func() error {
			defer time.AfterFunc(longest, forget).Stop()
			return run()
		}()
		if err == nil {
			break
		}
		if time.Since(began) > longest {
			failures = 0
		}
	}
	forget()
}
