package pages

import (
	"net/http"
	"net/url"
	"strconv"

	"eternego/persona"
)

func settingsScreen() screen {
	tabs := []tab{{"organs", "Organs"}, {"channels", "Channels"}, {"permissions", "Permissions"}, {"plugins", "Plugins"}, {"day", "Her day"}, {"appearance", "Skin"}}
	return screen{Name: "settings", Label: "Settings", Tabs: tabs, view: func(p *persona.Persona, data *page, r *http.Request) (any, error) {
		switch data.Tab {
		case "permissions":
			return permissionsOf(p, &data.Her.Config, data.AWS, r), nil
		case "channels":
			return channelsOf(p), nil
		case "plugins":
			return pluginsOf(p, data, r), nil
		case "day":
			return settingGroups(&data.Her.Config), nil
		case "appearance":
			return data.Skins(), nil
		}
		return organsOf(p.Host(), data.Her), nil
	}}
}

// portion is as much of a long list as a page shows.
type portion[T any] struct {
	Items         []T
	Before, After string // links, where there is more
}

// portionOf returns the part of all that the query asks for under key.
func portionOf[T any](all []T, r *http.Request, key string) (part portion[T]) {
	const most = 25
	link := func(from int) string { return "?" + url.Values{key: {strconv.Itoa(from)}}.Encode() + "#" + key }
	from, _ := strconv.Atoi(r.URL.Query().Get(key)) // anything else is the start
	from = max(0, min(from, len(all)-1)) / most * most
	if part.Items = all[from:min(len(all), from+most)]; from > 0 {
		part.Before = link(from - most)
	}
	if from+most < len(all) {
		part.After = link(from + most)
	}
	return part
}
