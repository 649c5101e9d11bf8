package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"eternego/cycle/plugins"
	"eternego/cycle/plugins/starter"
	"eternego/home/disk"
)

func (c *cli) newPlugin() *cobra.Command {
	var language string
	var example bool
	cmd := command("new [NAME]", "Write a working plugin into a new folder", 0, 1, func(_ context.Context, args []string) error {
		kind, known := map[string]string{"python": starter.Python, "py": starter.Python, "javascript": starter.JavaScript, "js": starter.JavaScript}[strings.ToLower(language)]
		switch {
		case !known:
			return misuse{fmt.Errorf("there is no starter in %.40q; choose python or javascript, or write an MCP server in any language", language)}
		case example && kind != starter.Python:
			return misuse{errors.New("the example is in Python; leave out --language")}
		case example:
			kind, args = starter.Example, append(args, "expenses")
		case len(args) == 0:
			return misuse{errors.New("give the plugin a name, or ask for --example")}
		}
		id := strings.ToLower(filepath.Base(args[0]))
		if err := plugins.CheckID(id); err != nil {
			return misuse{err}
		}
		folder, err := filepath.Abs(args[0])
		program, found := interpreter(kind)
		if err == nil {
			err = writeStarter(folder, kind, id, program)
		}
		if err != nil {
			return err
		}
		if !found {
			warn("it needs " + program + ", which is not on this machine's PATH; install that first")
		}
		return c.print(map[string]string{"id": id, "folder": folder}, func() { sayNextSteps(args[0], id, example) })
	})
	cmd.Long = cmd.Short + ".\n\nNAME may be a path, whose last part names the plugin. It needs Python or Node.js, and nothing else."
	cmd.Flags().StringVar(&language, "language", starter.Python, "python or javascript")
	cmd.Flags().BoolVar(&example, "example", false, "write the example that uses every part of a plugin; its name is expenses unless you give one")
	_ = cmd.RegisterFlagCompletionFunc("language", cobra.FixedCompletions([]string{starter.Python, starter.JavaScript}, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
	return cmd
}

// interpreter returns the name under which this machine has what runs a starter.
func interpreter(kind string) (program string, found bool) {
	names := []string{"python3"}
	if kind == starter.JavaScript {
		names = []string{"node"}
	} else if runtime.GOOS == "windows" { // where python3 may only open the Store
		names = []string{"py", "python"}
	}
	for _, name := range names {
		if _, err := exec.LookPath(name); err == nil {
			return name, true
		}
	}
	return names[0], false
}

// writeStarter writes only into a folder that is new or empty.
func writeStarter(folder, kind, id, program string) error {
	files, err := starter.Files(kind, id, program)
	if err != nil {
		return err
	}
	if held, err := os.ReadDir(folder); len(held) > 0 || err != nil && disk.Exists(folder) {
		return fmt.Errorf("%s is there already; choose another name", folder)
	}
	for name, text := range files {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func sayNextSteps(folder, id string, example bool) {
	if folder = filepath.Clean(folder); filepath.IsLocal(folder) {
		folder = "." + string(filepath.Separator) + folder
	}
	if strings.Contains(folder, " ") {
		folder = `"` + folder + `"`
	}
	tries := []string{"/" + strings.ReplaceAll(id, "-", "_") + " world"}
	if example {
		tries = []string{"spent 4.50 on coffee", "/spent", "/skin banknote"}
	}
	say("%s is written. Add it, and try it:\n\n  eternego plugin add %[1]s", folder)
	for _, each := range tries {
		say("  eternego -z %q", each)
	}
	say("\nAfter each edit, `eternego plugin add %s --replace` puts it in force, with no restart.", folder)
}
