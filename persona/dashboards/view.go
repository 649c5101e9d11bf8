package dashboards

import "slices"

// Listed is a dashboard among the others.
type Listed struct {
	ID       int64  `json:"id"`
	Title    string `json:"title"`
	Persona  string `json:"persona,omitempty" doc:"Her name, if she is here."`
	Schedule string `json:"schedule,omitempty"`
	Panels   int    `json:"panels"`
	Failed   int    `json:"failed" doc:"Panels whose last refresh failed."`
}

// List returns the dashboards by title.
func (k *Keeper) List() ([]Listed, error) {
	all, err := k.every()
	list := []Listed{}
	for _, d := range all {
		name, _ := k.host.Who(d.Persona)
		list = append(list, Listed{d.ID, d.Title, name, d.Schedule, len(d.Panels), 0})
		list[len(list)-1].Failed = len(slices.DeleteFunc(d.Panels, func(p Panel) bool { return p.Error == "" }))
	}
	return list, err
}

// Get returns the dashboard with that id or title as it was last refreshed, and runs nothing.
// If panels are named, only they have their content.
func (k *Keeper) Get(which string, only ...int64) (*Dashboard, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	d, err := k.load(which)
	for i := 0; err == nil && i < len(d.Panels); i++ {
		if len(only) == 0 || slices.Contains(only, d.Panels[i].ID) {
			err = k.present(d, &d.Panels[i])
		}
	}
	return d, err
}

func (k *Keeper) present(d *Dashboard, p *Panel) (err error) {
	switch p.Kind {
	case Static:
		if p.Content = (PanelContent{Text: p.Text, Files: p.Files, By: p.By}); p.By == "" { // her words have no blanks
			f := d.filling(&p.PanelDesign)
			p.Content.Text, _ = f.fill(p.Text, func(key string) string { return asMarkdown(f.forPeople(key)) })
		}
	case Prompt, SQL:
		p.Content, err = k.content(p.ID)
		p.Outdated, p.Next = p.basis != "" && p.basis != d.order(&p.PanelDesign).basis(), d.next(p)
		if running := k.jobs[p.ID]; running != nil {
			p.Refreshing, p.Waiting = true, running.waiting
		}
	}
	if p.Tabular() && p.Content.Figures == nil {
		p.Content.Figures = tableIn(p.Content.Text)
	}
	return err
}

// Export returns what Import takes.
func (k *Keeper) Export(which string) (Design, error) {
	d, err := k.load(which)
	if err != nil {
		return Design{}, err
	}
	design := Design{Format: 1, DashboardSetup: d.DashboardSetup}
	design.Persona, _ = k.host.Who(d.Persona)
	for _, p := range d.Panels {
		design.Panels = append(design.Panels, p.PanelDesign)
	}
	return design, nil
}
