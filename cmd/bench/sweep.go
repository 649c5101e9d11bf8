package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/panel/client"
	"eternego/persona"
)

// probe is one thing that a user calls, and that can be called again and again.
type probe struct {
	name string
	call func(i int) error
}

func timeAll(label string, n int, target float64, probes []probe) ([]figure, error) {
	figures := make([]figure, len(probes))
	for i, p := range probes {
		ms, err := median(n, p.call)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		figures[i] = figure{name: label + ": " + p.name, unit: "ms", value: ms, target: target}
	}
	return figures, nil
}

// timeEach reports each of probes, by the median of n calls.
func (b *bench) timeEach(label string, n int, probes []probe) error {
	figures, err := timeAll(label, n, 0, probes)
	b.report(figures...)
	return err
}

// slowest reports the slowest of probes.
func (b *bench) slowest(label string, target float64, probes []probe) error {
	figures, err := timeAll(label, 3, target, probes)
	if slices.SortFunc(figures, func(a, b figure) int { return cmp.Compare(b.value, a.value) }); !b.each {
		figures = figures[:min(1, len(figures))]
	}
	b.report(figures...)
	return err
}

// fetching returns a probe for each path of the panel or the API.
func (r *rig) fetching(paths ...string) (probes []probe) {
	for _, path := range paths {
		probes = append(probes, probe{path, func(int) error { _, err := r.page(path); return err }})
	}
	return probes
}

// routes returns a probe for each route of the API that reads something of hers and needs no argument, but for her export.
func (r *rig) routes(who string) ([]probe, error) {
	type parameter struct{ Required bool }
	var described struct {
		Paths map[string]map[string]*struct{ Parameters []parameter }
	}
	err := r.Get(r.ctx, "/openapi.json", &described)
	var probes []probe
	for _, path := range slices.Sorted(maps.Keys(described.Paths)) {
		route, hers := strings.CutPrefix(path, "/api/persona/{id}")
		get := described.Paths[path]["get"]
		if hers && get != nil && route != "/export" && route != "/workspace/file" && len(slices.DeleteFunc(get.Parameters, func(p parameter) bool { return !p.Required })) == 1 { // her id
			probes = append(probes, probe{"GET " + cmp.Or(route, "her status"), r.fetching(client.Hers(who, route))[0].call})
		}
	}
	return probes, err
}

// running returns a probe for each command line. Its files lie in the root, and a restore is given the newest recovery phrase.
func (r *rig) running(lines ...string) (probes []probe) {
	for _, line := range lines {
		probes = append(probes, probe{line, func(int) error {
			var said bytes.Buffer
			cmd := r.command(strings.Fields(line)...)
			cmd.Dir, cmd.Stdout, cmd.Stderr = string(r.root.Folder), io.Discard, &said
			if strings.HasPrefix(line, "restore") {
				cmd.Stdin = strings.NewReader(r.phrase)
			}
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("%w: %s", err, &said)
			}
			return nil
		}})
	}
	return probes
}

// calling returns a probe for each call of an MCP client with a new key. A call is a tool's name, a space and its arguments.
func (r *rig) calling(switches persona.KeySwitches, calls ...string) (probes []probe, err error) {
	var minted persona.MintedKey
	if err := r.Post(r.ctx, "/api/keys", persona.KeyWish{Name: "bench", KeySwitches: switches}, &minted); err != nil {
		return nil, err
	}
	session, err := client.Client{URL: r.URL, Token: minted.Key}.MCP(r.ctx, "bench") // it holds nothing open
	for _, call := range calls {
		name, args, _ := strings.Cut(call, " ")
		probes = append(probes, probe{name, func(int) error {
			result, err := session.CallTool(r.ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
			if err == nil && result.IsError {
				said, _ := json.Marshal(result.Content) // it came as JSON
				err = fmt.Errorf("%s", said)
			}
			return err
		}})
	}
	return probes, err
}
