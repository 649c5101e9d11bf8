package meanings

import (
	"slices"
	"strings"
)

// foreignTools has a line for each tool of hers: its name, then what Claude Code, OpenClaw, OpenCode, Hermes and Ethos call it.
const foreignTools = `read_file Read LS list NotebookRead file
write_file Write
edit_file Edit MultiEdit NotebookEdit patch patch_file apply_patch
search_files Grep Glob
shell Bash PowerShell BashOutput KillShell terminal exec process execute_code run_code code_execution run_tests lint
http_request WebFetch web_fetch web_extract web_crawl web
web_search WebSearch search
recall session_search memory_read memory_search memory_get
remember memory memory_write
load_instruction Skill get_skill skill_view skills_list
calendar cron cronjob
send message send_message
look vision_analyze vision image
draw image_generate generate_image image_gen images
screen computer computer_use
delegate Task Agent delegate_task delegation sessions_spawn mixture_of_agents route_to_agent dispatch_team broadcast_to_agents list_team
board kanban`

// ToolName returns the name of her tool that does the job of another product's, such as shell
// for Bash or terminal. A name that it does not know comes back in small letters.
func ToolName(foreign string) string {
	foreign, _, _ = strings.Cut(foreign, "(")
	foreign = strings.TrimSpace(foreign)
	if plugin, ok := strings.CutPrefix(foreign, "mcp__"); ok {
		return strings.Replace(plugin, "__", "_", 1)
	}
	for line := range strings.Lines(foreignTools) {
		for name := range strings.FieldsSeq(line) {
			if strings.EqualFold(name, foreign) {
				return line[:strings.IndexByte(line, ' ')]
			}
		}
	}
	return strings.ToLower(foreign)
}

// needed returns the tools of hers that a skill cannot do without. What it is merely allowed
// counts only where every persona has the tool unless her toolset leaves it out.
func (f *front) needed() (tools []string) {
	basic := []string{"read_file", "write_file", "edit_file", "search_files", "shell", "http_request"}
	for i, foreign := range slices.Concat(f.tools, f.allowed) {
		if name := ToolName(foreign); !slices.Contains(tools, name) && (i < len(f.tools) || slices.Contains(basic, name)) {
			tools = append(tools, name)
		}
	}
	return tools
}

// glossary returns a line that translates the foreign tools that steps name, or "".
func glossary(steps string) string {
	var pairs []string
	for line := range strings.Lines(foreignTools) {
		names := strings.Fields(line)
		for _, name := range names[1:] {
			noPlainWord := strings.Contains(name, "_") || name[1:] != strings.ToLower(name[1:]) && len(name) > 2 || name == "Bash"
			if noPlainWord && strings.Contains(steps, name) || strings.Contains(steps, "`"+name+"`") || strings.Contains(steps, " "+name+" tool") {
				pairs = append(pairs, names[0]+" for "+name)
			}
		}
	}
	if len(pairs) == 0 {
		return ""
	}
	return "\n\nWhere this names another product's tool, use " + strings.Join(pairs, ", ") + "."
}
