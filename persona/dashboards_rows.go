package persona

import (
	"strings"
	"time"

	"eternego/home"
	"eternego/persona/board"
	"eternego/persona/dashboards"
)

// usageDays is how far back the source of use and spend reaches.
const usageDays = 730

// tables is rows in the order of the columns that dashboards/builtin declares.
type tables map[string][][]any

func (t tables) add(table string, row ...any) { t[table] = append(t[table], row) }

// orNull returns value, or NULL unless it is known.
func orNull(value any, known bool) any {
	if !known {
		return nil
	}
	return value
}

// Rows gives figures, names and titles, and nothing that anyone said.
func (h dashboardHost) Rows(source string) (map[string][][]any, error) {
	rows := tables{}
	if source == dashboards.Board {
		return rows, h.boardRows(rows)
	}
	for _, p := range h.All() {
		if source == dashboards.Health {
			p.healthRows(rows)
		} else if err := p.usageRows(rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (p *Persona) usageRows(rows tables) error {
	spending, err := p.Spending(usageDays)
	if err != nil {
		return err
	}
	name, today := p.Name(), spending.Budget
	for _, u := range spending.Usage {
		rows.add("usage", u.Day, name, home.Label(u.Organ), u.Provider, u.Model, u.Calls, u.Input, u.Cached, u.Output, u.Counted, orNull(u.Cost, u.Priced > 0), u.Priced)
	}
	rows.add("budgets", today.Day, name, today.Used, orNull(today.Limit, today.Limit > 0 && !today.Free))
	if p.roster.crowded() {
		p.home.Life.Rest()
	}
	return nil
}

func (p *Persona) healthRows(rows tables) {
	const minute = "2006-01-02 15:04"
	status := p.Status()
	state := string(status.Status)
	switch {
	case status.Status == home.Hibernate:
		state = string(home.Hibernating)
	case status.Status == home.Active && !status.Running && !p.roster.Brief:
		state = string(home.Stopped)
	}
	rows.add("personas", status.Config.Name, p.ID(), state, status.Config.Thinking.Model, len(status.Problems),
		orNull(status.LastDiary.Local().Format(minute), !status.LastDiary.IsZero()))
	minutes, _ := p.Health() // what cannot be read leaves a gap
	var awake, working, sick, faults int
	for i, m := range minutes {
		awake, sick, faults = awake+oneIf(m.Condition == home.Running), sick+oneIf(m.Condition == home.Ailing), faults+len(m.Faults)
		if working += oneIf(m.Worked); i == len(minutes)-1 || m.At.Local().Minute() == 59 {
			hour := m.At.Local().Add(-time.Duration(m.At.Local().Minute()) * time.Minute)
			rows.add("hours", hour.Format(minute), status.Config.Name, awake, working, sick, faults)
			awake, working, sick, faults = 0, 0, 0, 0
		}
	}
}

func oneIf(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (h dashboardHost) boardRows(rows tables) error {
	projects, err := h.board.Projects(board.Person())
	if err != nil {
		return err
	}
	names := map[int64]string{}
	for _, project := range projects {
		names[project.ID] = project.Name
		rows.add("projects", project.ID, project.Name, oneIf(project.Archived))
	}
	cards, err := h.board.Todos(board.Person(), board.Filter{})
	for _, c := range cards.Todos {
		rows.add("todos", c.ID, names[c.Project], c.Lane, c.Title, c.State, oneIf(c.Done), orNull(c.Due, c.Due != ""), strings.Join(c.Labels, ", "), c.Attempts)
	}
	return err
}
