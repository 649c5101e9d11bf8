package pages

import (
	"net/http"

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
