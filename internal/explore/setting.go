package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// setting is one change to what a chart is told. Equal ones are the very same.
type setting struct {
	// path is as flow has it for the root chart.
	path  flow.Path
	steps []string
	value *value
	// isSwitch is set on a boolean, a count, and a word that a template compares with. All else is our guess of what a user would write.
	isSwitch bool
	// number orders them.
	number int
}

type settingKey struct {
	path flow.Path
	json string
}

func (c *chart) settingOf(path flow.Path, v *value, isSwitch bool) *setting {
	key := settingKey{path, v.json()}
	if c.settings[key] == nil {
		steps := path.Steps()
		c.settings[key] = &setting{path, steps, v, (isSwitch || v.Kind == syntax.Bool) && !slices.Contains(steps, flow.Any), len(c.settings)}
	}
	if len(v.items) == 2 {
		c.goLists["["+v.items[0].Text+" "+v.items[1].Text+"]"] = true
	}
	return c.settings[key]
}

// settings has the outer ones first, and one for each path.
type settings []*setting

func (all settings) at(path flow.Path) *setting {
	if i := slices.IndexFunc(all, func(s *setting) bool { return s.path == path }); i >= 0 {
		return all[i]
	}
	return nil
}

// and lets the others win.
func (all settings) and(others ...*setting) settings {
	joined := slices.DeleteFunc(slices.Clone(all), func(s *setting) bool { return settings(others).at(s.path) != nil })
	return sorted(append(joined, others...))
}

func sorted(all settings) settings {
	slices.SortFunc(all, func(a, b *setting) int { return cmp.Or(len(a.steps)-len(b.steps), a.number-b.number) })
	return slices.Compact(all)
}

func (all settings) include(others settings) bool {
	return !slices.ContainsFunc(others, func(s *setting) bool { return !slices.Contains(all, s) })
}

func (all settings) areSwitches() bool {
	return !slices.ContainsFunc(all, func(s *setting) bool { return !s.isSwitch })
}

func (all settings) areBooleans() bool {
	return all.areSwitches() && !slices.ContainsFunc(all, func(s *setting) bool { return s.value.Kind != syntax.Bool })
}

func (all settings) onlySwitchOn() bool {
	return all.areSwitches() && !slices.ContainsFunc(all, func(s *setting) bool { return !s.value.IsTrue() })
}

func (all settings) over(world *value) *value {
	for _, s := range all {
		world = world.with(s.steps, s.value)
	}
	return world
}

func (all settings) key() string {
	var key []byte
	for _, s := range all {
		key = append(key, byte(s.number), byte(s.number>>8), byte(s.number>>16))
	}
	return string(key)
}

// variantOf gives the arguments that make some settings.
func (c *chart) variantOf(all settings) helmflag.Variant {
	w := writer{chart: c, isSet: map[flow.Path]bool{}}
	for _, s := range all {
		w.isSet[s.path] = true
		if api, isAPI := strings.CutPrefix(string(s.path), string(flow.APIs)); isAPI {
			w.APIs = append(w.APIs, flow.Path(api).Steps()[0])
		}
	}
	w.IsUpgrade = w.isSet[flow.Upgrade]
	w.write(flow.PathOf("Values"), c.world.child("Values"), all.over(c.world).child("Values"))
	helmflag.Sort(w.Set)
	return w.Variant
}

type writer struct {
	*chart
	helmflag.Variant
	isSet map[flow.Path]bool
}

// write takes a list as a whole, since Helm merges none.
func (w *writer) write(path flow.Path, before, after *value) {
	switch {
	case before == after:
	case after.Kind == syntax.Map && !w.isSet[path]:
		for _, key := range after.keys() {
			w.write(path+flow.PathOf(key), before.child(key), after.entries[key])
		}
	default:
		w.Set = append(w.Set, w.assignment(path.Steps()[1:], changed(before, after)))
	}
}

// changed leaves out of a map the entries that Helm keeps by itself.
func changed(before, after *value) *value {
	if before.kind() != syntax.Map || after.Kind != syntax.Map {
		return after
	}
	entries := map[string]*value{}
	for key, entry := range after.entries {
		if entry != before.entries[key] {
			entries[key] = changed(before.entries[key], entry)
		}
	}
	return mapOf(entries)
}

var (
	keyMarks  = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)
	plainText = lazy.Regexp(`^[\w./:-]*$`)
)

func (w *writer) assignment(steps []string, v *value) helmflag.Assignment {
	for i := range steps {
		steps[i] = keyMarks.Replace(steps[i])
	}
	key, json := strings.Join(steps, ".")+"=", string(v.appendJSON(nil, w.harmless))
	switch {
	case v.Kind < syntax.String:
		return helmflag.Assignment{Flag: helmflag.Set, Text: key + json}
	case v.Kind > syntax.String || v.isOwn || !plainText().MatchString(v.Text):
		return helmflag.Assignment{Flag: helmflag.SetJSON, Text: key + json}
	case v.Text != "" && syntax.Resolve(v.Text) != syntax.String:
		return helmflag.Assignment{Flag: helmflag.SetString, Text: key + v.Text}
	}
	return helmflag.Assignment{Flag: helmflag.Set, Text: key + v.Text}
}

// harmless takes a text of the chart's that goes into an argument, as the items of a list do. Arguments are printed.
func (c *chart) harmless(text string) string {
	if text != "" && (c.secrets()[text] || secret.MaskLooks(text) != text) {
		return "1234" // it will do for a number too
	}
	return text
}
