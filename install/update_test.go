package install

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aead.dev/minisign"

	"eternego/home"
)

func TestTheScheduleWaitsForAnAddressAndForRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, err := home.OpenRoot(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		key, _, _ := minisign.GenerateKey(rand.Reader)
		from := func(every string) {
			if err := UpdateFrom(root, home.Updates{URL: "https://releases.invalid", Key: key.String(), Every: every}); err != nil {
				t.Fatal(err)
			}
		}
		var busy atomic.Bool
		var hours []int
		began := time.Now()
		ctx, stop := context.WithCancel(t.Context())
		go keepUpdated(ctx, root, busy.Load, func(func()) { hours = append(hours, int(time.Since(began).Hours())) })
		pass := func(n time.Duration) { time.Sleep(n * time.Hour); synctest.Wait() }
		pass(10)
		from("")
		pass(10)
		from("10h")
		pass(15)
		busy.Store(true)
		pass(7)
		busy.Store(false)
		pass(9)
		busy.Store(true)
		pass(9)
		busy.Store(false)
		if err := root.WriteJSON(updateFile, Outcome{Time: time.Now(), State: Failed, Cause: "no network"}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(90 * time.Minute)
		stop()
		synctest.Wait()
		if want := []int{20, 30, 42, 58, 61}; !slices.Equal(hours, want) {
			t.Errorf("updates began in hours %v, want %v", hours, want)
		}
	})
}

func TestWorkThatBeganDuringTheDownloadIsWaitedFor(t *testing.T) {
	for _, work := range []time.Duration{10 * time.Minute, 24 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			root, err := home.OpenRoot(t.TempDir())
			key, _, _ := minisign.GenerateKey(rand.Reader)
			if err = cmp.Or(err, UpdateFrom(root, home.Updates{URL: "https://releases.invalid", Key: key.String(), Every: "24h"})); err != nil {
				t.Fatal(err)
			}
			var began time.Time
			ctx, stop := context.WithCancel(t.Context())
			keepUpdated(ctx, root, func() bool { return time.Since(began) < work }, func(awaitRest func()) {
				began = time.Now()
				awaitRest()
				stop()
			})
			if waited := time.Since(began); waited != min(work, patience) {
				t.Errorf("with %v of work it waited %v", work, waited)
			}
		})
	}
}

func TestVersionsAreInOrder(t *testing.T) {
	order := []string{"dev", "v0.0.0-20260304050608-0123456789ab", "v0.0.0+20260304050608.gffff", "v0.0.0+20260305000000.g0000", "v1.2.0-rc1", "v1.2.0", "v1.2.0+20260401000000.gabc", "v1.10.0"}
	for i, a := range order {
		for j, b := range order {
			if newer(a, b) != (i > j) {
				t.Errorf("newer(%s, %s) = %v", a, b, i <= j)
			}
		}
	}
}
