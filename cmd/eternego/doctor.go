package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/home/prose"
	"eternego/install"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

func (c *cli) doctor() *cobra.Command {
	var asked persona.Examination
	cmd := c.herCommand("doctor", "Check the installation and every persona, and say how to cure what is wrong", func(ctx context.Context) error {
		all, reachable := c.examineInstallation(ctx, asked)
		if reachable {
			err := c.use(ctx, func(daemon client.Client) error {
				var stores api.Checkup
				if _, examined := remote(); !examined {
					if err := daemon.Get(ctx, "/api/doctor/stores", &stores); err != nil {
						return err
					}
				}
				hers, err := c.examinePersonas(ctx, daemon, asked)
				all = append(append(all, stores.Findings...), hers...)
				return err
			})
			if err != nil {
				all = append(all, persona.Judged("personas", err, ""))
			}
		}
		return c.report(all)
	})
	cmd.Flags().BoolVar(&asked.Fix, "fix", false, "apply the cures that are safe")
	cmd.Flags().BoolVar(&asked.NoCalls, "no-calls", false, "call no model; otherwise each is asked once, for a few tokens")
	return cmd
}

// examineInstallation also reports whether her API can be had. On this machine it needs no daemon.
func (c *cli) examineInstallation(ctx context.Context, asked persona.Examination) (all []persona.Finding, reachable bool) {
	if daemon, ok := remote(); ok {
		var there api.Checkup
		err := daemon.Post(ctx, "/api/doctor", asked, &there)
		return append(there.Findings, persona.Judged("daemon", err, "eternego "+there.Version+" answers at "+daemon.URL)), err == nil
	}
	root, err := c.findRoot()
	if err != nil {
		return []persona.Finding{persona.Judged("folders", err, "")}, false
	}
	all = install.Examine(ctx, root, asked.Fix)
	found, reachable := examineDaemon(ctx, root)
	return append(all, found...), reachable
}

// examineDaemon gives whoever holds the root a few seconds to answer or to let go.
func examineDaemon(ctx context.Context, root home.Root) (all []persona.Finding, reachable bool) {
	for began := time.Now(); time.Since(began) < 5*time.Second; time.Sleep(10 * lookAgain) {
		if daemon, ok := running(ctx, root); ok {
			return []persona.Finding{persona.Judged("daemon", nil, "it answers at "+daemon.URL)}, true
		}
		lock, err := root.TryOwn()
		if lock != nil {
			err = lock.Release()
		}
		if err != nil {
			return []persona.Finding{persona.Found("daemon", persona.Wrong, fmt.Sprintf("none can start (%v); make %s and all in it yours and writable", err, root.Folder))}, false
		}
		if lock != nil {
			address, taken := freePort(root)
			return []persona.Finding{
				persona.Judged("port", taken, address+" is free"),
				persona.Found("daemon", persona.Noted, "none runs, so she keeps no time and no channel; start one with `eternego service install` or `eternego launch`"),
			}, true
		}
	}
	stuck := "another eternego command holds her folder; let it finish, or end it"
	if pid := root.Daemon().PID; pid != 0 {
		stuck = fmt.Sprintf("the daemon, process %d, does not answer; run `eternego service restart`, or end that process", pid)
	}
	return []persona.Finding{persona.Found("daemon", persona.Wrong, stuck)}, false
}

func (c *cli) examinePersonas(ctx context.Context, daemon client.Client, asked persona.Examination) (all []persona.Finding, err error) {
	who := []string{c.persona}
	if c.persona == "" {
		var listed api.Personas
		if err := daemon.Get(ctx, "/api/personas", &listed); err != nil {
			return nil, err
		}
		who = nil
		for _, p := range listed.Personas {
			who = append(who, p.ID)
		}
	}
	if len(who) == 0 {
		return []persona.Finding{persona.Found("personas", persona.Noted, "there is none yet; make one with `eternego create NAME`")}, nil
	}
	if !asked.NoCalls {
		tell("Calling each model once, for a few tokens; --no-calls leaves that out.")
	}
	var hers api.Checkup
	for _, id := range who {
		hers = api.Checkup{}
		if err := daemon.Post(ctx, client.Hers(id, "/doctor"), asked, &hers); err != nil {
			return all, err
		}
		all = append(all, hers.Findings...)
	}
	if _, elsewhere := remote(); !elsewhere && hers.Version != version() {
		all = append(all, persona.Found("daemon", persona.Noted,
			fmt.Sprintf("it is %s, and this program is %s; run `eternego service restart`, or stop the daemon and launch it again", hers.Version, version())))
	}
	return all, nil
}

// report prints the findings, and fails if any is wrong.
func (c *cli) report(all []persona.Finding) error {
	wrong := slices.DeleteFunc(slices.Clone(all), func(f persona.Finding) bool { return f.Verdict != persona.Wrong })
	err := c.print(map[string]any{"ok": len(wrong) == 0, "findings": all}, func() {
		whose := ""
		for _, f := range all {
			if f.Persona != whose {
				whose = f.Persona
				say("\n%s", whose)
			}
			if say("%-5s  %-11s  %s", f.Verdict, f.Check, f.Text); f.Cure != "" {
				say("%20sCure: %s", "", f.Cure)
			}
		}
	})
	switch {
	case err != nil || len(wrong) == 0:
		return err
	case slices.ContainsFunc(wrong, func(f persona.Finding) bool { return f.Fixable }):
		return fmt.Errorf("the doctor found %s; `eternego doctor --fix` mends what is safe to", prose.Count(len(wrong), "fault"))
	}
	return fmt.Errorf("the doctor found %s; each is listed with its cure", prose.Count(len(wrong), "fault"))
}
