package kinds_test

import (
	"slices"
	"testing"

	fake "eternego/persona/channels/channelstest"
)

func TestWhatIsSaidWhileDiscordCannotResumeArrives(t *testing.T) {
	t.Parallel()
	c := openChat(t, "discord")
	c.pair()
	service := c.Service.(*fake.DiscordService)
	starts := service.Spend(0)
	service.Strand()
	service.Renew()
	c.write("between")
	c.until("a new session has begun", func() bool { return service.Spend(0) < starts })
	c.write("after")
	c.until("that is answered", func() bool { return slices.Contains(c.texts(owner), "Echo after") })
	if heard := c.heard(); len(heard) != 2 || heard[0].Text != "between" {
		t.Errorf("she has heard %+v", heard)
	}
}
