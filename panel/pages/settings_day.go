package pages

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"eternego/home"
)

// settingField is the control for one key of `config set`. static/settings.js sends those that were changed.
type settingField struct {
	Key, Label, Value, Hint string
	Kind                    string // text, time, zone, list, number, price, minutes, switch or choice
	Placeholder             string
	Empty                   string // what is sent for an empty field
	Options                 []tab
	Wide                    bool
}

func (f settingField) or(placeholder string) settingField {
	f.Placeholder = placeholder
	return f
}

func (f settingField) as(kind string) settingField {
	f.Kind = kind
	return f
}

func (f settingField) wide() settingField {
	f.Wide = true
	return f
}

func textField(key, label, value, hint string) settingField {
	return settingField{Key: key, Label: label, Value: value, Hint: hint, Kind: "text"}
}

func listField(key, label string, values []string, hint string) settingField {
	return textField(key, label, strings.Join(values, ", "), hint).as("list")
}

func switchField(key, label string, on bool, hint string) settingField {
	return textField(key, label, strconv.FormatBool(on), hint).as("switch").wide()
}

// priceField is empty for 0.
func priceField(key, label string, value float64) settingField {
	field := settingField{Key: key, Label: label, Kind: "price", Empty: "0"}
	if value != 0 {
		field.Value = strconv.FormatFloat(value, 'f', -1, 64)
	}
	return field
}

func numberField(key, label string, value int, hint string) settingField {
	field := priceField(key, label, float64(value)).as("number")
	field.Hint = hint
	return field
}

func choiceField(key, label, value, hint string, valuesAndLabels ...string) settingField {
	field := textField(key, label, strings.ToLower(value), hint).as("choice")
	for i := 0; i < len(valuesAndLabels); i += 2 {
		field.Options = append(field.Options, tab{valuesAndLabels[i], valuesAndLabels[i+1]})
	}
	return field
}

// settingGroup is one form.
type settingGroup struct {
	ID, Title string
	Fields    []settingField
	Fold      string // the label of Rare
	Rare      []settingField
}

func settingGroups(c *home.Config) []settingGroup {
	night, _ := time.Parse("15:04", c.SleepAt) // it was checked
	idle := priceField("idle_timeout", "Quiet minutes before she takes stock", float64(c.IdleTimeout)/60).as("minutes").or("never").wide()
	idle.Hint = "She then sorts what was said into memory, as she does at night."
	budget := textField("budget", "Tokens a day", "", "Such as 500k or 2m, or off. It counts the models that have a key or a price.").or(humanize.Comma(home.DefaultBudget))
	if budget.Empty = "default"; c.Budget < 0 {
		budget.Value = "off"
	} else if c.Budget > 0 {
		budget.Value = humanize.Comma(int64(c.Budget))
	}
	return []settingGroup{
		{ID: "who", Title: "Who she is", Fields: []settingField{
			textField("name", "Name", c.Name, ""),
			listField("capabilities", "What she is good at", c.Capabilities, "").or("a few words, with commas between"),
			textField("description", "Description", c.Description, "This is a label for you. Her character is her soul, under Memory.").wide(),
		}},
		{ID: "hours", Title: "Her hours", Fields: []settingField{
			textField("timezone", "Your time zone", c.Timezone, "").as("zone").or("this computer's"),
			textField("sleep_at", "She goes to sleep at", night.Format("15:04"), "").as("time"),
			idle,
			textField("checkin.every", "She checks in every", c.CheckIn.Every, "Such as 4h or 1d. She writes only if there is something to say.").or("never"),
			textField("checkin.quiet", "But not between", c.CheckIn.Quiet, "Two times of day, or off.").or("22:00-08:00"),
		}},
		{ID: "limits", Title: "Her budget", Fields: []settingField{
			budget,
			numberField("max_beats", "Steps of work before she stops to ask", c.MaxBeats, ""),
		}},
		{ID: "habits", Title: "Memory, voice and search", Fields: []settingField{
			choiceField("memory_scope", "What she knows about you is", c.MemoryScope, "Sharing adds it to what the others know, and it stays with them.",
				home.OwnMemory, "Hers alone", home.SharedMemory, "Shared with others who share"),
			choiceField("voice_replies", "She answers aloud", cmp.Or(c.VoiceReplies, home.VoiceWhenSpokenTo), "She needs a Mouth for that.",
				home.VoiceWhenSpokenTo, "When you speak to her", home.VoiceAlways, "Always", home.VoiceNever, "Never"),
			choiceField("search.provider", "She searches the web with", c.Search.Service(), "That service sees her queries. Brave needs the secret providers/brave/apiKey, under Permissions.",
				home.Tavily, "Tavily", home.Brave, "Brave", home.SearXNG, "A SearXNG of yours", home.NoSearch, "Nothing"),
			textField("search.url", "The address of your SearXNG", c.Search.URL, "").or("none"),
		}},
		{ID: "board-tools", Title: "On the board", Fields: []settingField{
			listField("board_tools", "What she may call while she works on a todo", c.BoardTools,
				"By default she reads, writes notes, sets dependencies and records artifacts. Write none, reads or all, or names such as: default, file_todo.").or("default").wide(),
		}},
		skillSettings(c),
		{ID: "diary", Title: "Her diary", Fields: []settingField{
			textField("diary_copy", "Keep a copy in this folder", c.DiaryCopy, "The whole path of a folder on her computer, best one that is synced or on another disk.").or("no copy").wide(),
			switchField("diary_workspace", "Put her workspace in her diary too", c.DiaryWorkspace, ""),
		}},
	}
}

func skillSettings(c *home.Config) settingGroup {
	return settingGroup{ID: "skills", Title: "Skills and learning", Fold: "More about skills and learning", Fields: []settingField{
		choiceField("skills.mode", "Of the skills on this computer, she is offered", cmp.Or(c.Skills.Mode, home.SkillsByCapability), "",
			home.SkillsByCapability, "All that she has the tools for", home.SkillsByTags, "Those with certain tags", home.SkillsExplicit, "Only those that you name", home.SkillsNone, "None").wide(),
		switchField("skill_evolution.enabled", "Let her propose better instructions after long tasks", c.Evolution.Enabled, "You find her proposals under Instructions."),
	}, Rare: []settingField{
		listField("skills.tags", "Tags to offer", c.Skills.Tags, "").or("with commas between"),
		listField("skills.allow", "Skills to offer by name", c.Skills.Allow, "").or("with commas between"),
		listField("skills.deny", "Skills never to offer", c.Skills.Deny, "").or("with commas between"),
		listField("skills.folders", "Other folders with skills", c.Skills.Folders, "").or("whole paths"),
		switchField("skills.openclaw", "Read the skills of OpenClaw", c.Skills.OpenClaw, ""),
		switchField("skills.opencode", "Read the skills of OpenCode", c.Skills.OpenCode, ""),
		switchField("skills.hermes", "Read the skills of Hermes", c.Skills.Hermes, ""),
		switchField("skill_evolution.auto_approve", "Accept her proposals without asking", c.Evolution.AutoApprove, "Never one that came of work with outside text."),
		numberField("skill_evolution.min_tool_calls", "Tool calls that make a task long", c.Evolution.MinToolCalls, "").or("5"),
		numberField("skill_evolution.cooldown_minutes", "Minutes between two rounds of proposals", c.Evolution.CooldownMinutes, "").or("60"),
	}}
}
