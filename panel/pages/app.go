package pages

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"eternego/home"
	"eternego/panel/icon"
	"eternego/persona"
)

// AppRoute serves what a browser fetches without a cookie to sign in or install the panel. None of it tells of any persona.
const AppRoute = "GET /app/{file}"

// icons are each drawn once, so that nobody outside the door can keep the daemon busy with them.
var icons = sync.OnceValue(func() map[string][]byte {
	skin := home.Skins()[0]
	look := icon.Look{Ground: skin.Raised, Ring: skin.Accents[0]}
	all := map[string][]byte{"icon-192.png": look.PNG(192), "icon-512.png": look.PNG(512)}
	look.Maskable = true
	all["icon-maskable.png"] = look.PNG(512)
	return all
})

// App answers AppRoute.
func App(roster *persona.Roster) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var kind string
		var data []byte
		switch name := r.PathValue("file"); name {
		case "manifest.json":
			kind, data = "application/manifest+json", manifest(roster.Skin())
		case "away":
			kind, data = "text/html; charset=utf-8", away(roster)
		case "away.js", "signin.js":
			kind, data = "text/javascript; charset=utf-8", script("app-"+name)
		case "worker.js":
			// A browser renews a worker whose text has changed, and so the files that it keeps.
			kept := sha256.Sum256(fmt.Append(nil, string(away(roster)), string(style(roster.Skins())), string(script("app-away.js"))))
			kind, data = "text/javascript; charset=utf-8", fmt.Appendf(script("app-worker.js"), "// %x\n", kept)
			w.Header().Set("Service-Worker-Allowed", "/")
		default:
			kind, data = "image/png", icons()[name]
		}
		if data == nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", kind)
		_, _ = w.Write(data) // a browser that has gone needs none
	}
}

func script(name string) []byte {
	data, _ := files.ReadFile("static/" + name) // it is embedded
	return data
}

func away(roster *persona.Roster) []byte {
	return []byte(render("away", page{Title: "Away", Skin: roster.Skin().Name}))
}

func manifest(skin home.Skin) []byte {
	type entry = map[string]string
	data, _ := json.Marshal(map[string]any{ // words always encode
		"id": "/", "start_url": "/", "scope": "/", "display": "standalone",
		"name": "eternego", "description": "AI personas that live on your computer",
		"theme_color": skin.Ground, "background_color": skin.Ground,
		"launch_handler": entry{"client_mode": "navigate-existing"},
		"icons": []entry{
			{"src": "/app/icon-192.png", "sizes": "192x192", "type": "image/png"},
			{"src": "/app/icon-512.png", "sizes": "512x512", "type": "image/png"},
			{"src": "/app/icon-maskable.png", "sizes": "512x512", "type": "image/png", "purpose": "maskable"},
		},
	})
	return data
}
