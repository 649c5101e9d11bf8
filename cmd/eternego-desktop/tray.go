package main

import (
	"context"
	"slices"
	"sync/atomic"

	"fyne.io/systray"

	"eternego/cmd/eternego-desktop/companion"
	"eternego/cmd/eternego-desktop/system"
)

// row is a place in the tray's menu. Places are made once and then filled or hidden, so a menu that is open stays open.
type row struct {
	item *systray.MenuItem
	line atomic.Pointer[companion.Line]
}

// showTray keeps the tray as the companion has it until ctx ends. It calls begin once the desktop's event loop runs.
func showTray(ctx context.Context, c *companion.Companion, begin func()) {
	context.AfterFunc(ctx, systray.Quit)
	systray.SetTitle(system.TrayName)
	systray.Run(func() {
		shown := c.Menu()
		var rows []*row
		for i, group := range shown.Groups {
			if i > 0 {
				systray.AddSeparator()
			}
			for range group {
				rows = append(rows, newRow(ctx, c))
			}
		}
		draw := func(menu companion.Menu, first bool) {
			if first || menu.Icon != shown.Icon {
				systray.SetIcon(system.TrayIcon(menu.Icon.PNG(64)))
			}
			systray.SetTooltip(menu.Tip)
			for i, line := range slices.Concat(menu.Groups...) {
				rows[i].show(line)
			}
			shown = menu
		}
		draw(shown, true)
		go begin()
		go func() {
			for c.AwaitChange(ctx) {
				draw(c.Menu(), false)
			}
		}()
	}, nil)
}

func newRow(ctx context.Context, c *companion.Companion) *row {
	r := &row{item: systray.AddMenuItem("", "")}
	go func() {
		for range r.item.ClickedCh {
			if line := r.line.Load(); line != nil {
				go c.Obey(ctx, line.Command)
			}
		}
	}()
	return r
}

func (r *row) show(line companion.Line) {
	if before := r.line.Swap(&line); before != nil && *before == line {
		return
	}
	if line.Text == "" {
		r.item.Hide()
		return
	}
	r.item.SetTitle(system.MenuText(line.Text))
	if line.Command == "" {
		r.item.Disable()
	} else {
		r.item.Enable()
	}
	r.item.Show()
}
