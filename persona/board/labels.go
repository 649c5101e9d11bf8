package board

import (
	"cmp"
	"slices"
	"strings"

	"eternego/home/prose"
)

const maxLabelsInAll = 1_000

func (h *head) label(name string) int {
	name = prose.Plain(name)
	return slices.IndexFunc(h.Labels, func(l Label) bool { return strings.EqualFold(l.Name, name) })
}

// labelled returns names as their labels spell them, and makes the labels that are new.
func (c *change) labelled(names []string) ([]string, error) {
	if err := between("the number of labels", len(names), 0, maxLabels); err != nil {
		return nil, err
	}
	var all []string
	for _, name := range names {
		if prose.Plain(name) == "" {
			continue
		}
		if c.label(name) < 0 {
			if _, err := c.putLabel(name, Label{Name: name}); err != nil {
				return nil, err
			}
		}
		if name = c.Labels[c.label(name)].Name; !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all, nil
}

// putLabel makes or changes the label called name in the list of labels.
func (c *change) putLabel(name string, label Label) (_ Label, err error) {
	old := Label{Name: name, Colour: Colours()[len(c.Labels)%len(Colours())]}
	if i := c.label(name); i >= 0 {
		old = c.Labels[i]
	}
	label.Colour = cmp.Or(strings.Replace(strings.ToLower(prose.Plain(label.Colour)), "gray", "grey", 1), old.Colour)
	if label.Name, err = line("the label's name", cmp.Or(label.Name, old.Name), 40); err != nil {
		return label, err
	}
	if !slices.Contains(Colours(), label.Colour) {
		return label, refuse(ErrInvalid, "a label cannot be %q; choose one of %s", prose.Clip(label.Colour, 40), strings.Join(Colours(), ", "))
	}
	if c.Labels = without(c.Labels, old); c.label(label.Name) >= 0 {
		return label, refuse(ErrConflict, "there is a label called %q already; choose another name", label.Name)
	}
	c.Labels = append(c.Labels, label)
	slices.SortFunc(c.Labels, func(a, b Label) int { return byName(a.Name, b.Name) })
	return label, between("the number of labels", len(c.Labels), 1, maxLabelsInAll)
}

// Labels lists labels by name. AI gets those that are on something that it sees.
func (b *Board) Labels(a Actor) ([]Label, error) {
	return read(b, a, func(v *view) ([]Label, error) {
		all := append([]Label{}, v.Labels...)
		if !v.forAI {
			return all, nil
		}
		seen := map[string]bool{}
		for _, p := range v.allProjects() {
			for _, name := range p.Labels {
				seen[name] = true
			}
		}
		for _, t := range v.todos {
			for _, name := range t.Labels {
				seen[name] = seen[name] || v.shows(t)
			}
		}
		return slices.DeleteFunc(all, func(l Label) bool { return !seen[l.Name] }), nil
	})
}

// SetLabel makes, recolours or renames the label called name.
func (b *Board) SetLabel(a Actor, name string, label Label) (Label, error) {
	return write(b, a, func(c *change) (Label, error) {
		if i := c.label(name); i >= 0 {
			name = c.Labels[i].Name
		}
		label, err := c.putLabel(name, label)
		if err = cmp.Or(a.onlyPerson("change labels"), err); err == nil {
			c.relabel(name, label.Name)
		}
		return label, err
	})
}

// DeleteLabel takes it off everything.
func (b *Board) DeleteLabel(a Actor, name string) error {
	return b.do(a, func(c *change) error {
		if err := a.onlyPerson("change labels"); err != nil {
			return err
		}
		i := c.label(name)
		if i < 0 {
			return refuse(ErrNotFound, "there is no label called %q; list the labels to see those that there are", prose.Clip(name, 40))
		}
		c.relabel(c.Labels[i].Name)
		c.Labels = without(c.Labels, c.Labels[i])
		return nil
	})
}

// relabel replaces a label wherever it is, by another or by none. It is no touch: tidying labels must start no runs.
func (c *change) relabel(name string, with ...string) {
	c.stirAll()
	if slices.Contains(with, name) {
		return
	}
	for _, p := range c.projects {
		if slices.Contains(p.Labels, name) {
			c.editProject(p)
			p.Labels = append(without(p.Labels, name), with...)
		}
	}
	for _, t := range c.where(func(t *todo) bool { return slices.Contains(t.Labels, name) }) {
		c.log(t, "edit", System(), "A label was renamed or deleted.", "labels")
		t.Labels = append(without(t.Labels, name), with...)
	}
}
