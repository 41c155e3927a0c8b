package execute

import (
	"errors"
	"strings"
	"text/template"

	charts "github.com/kubetrue/kubetrue/internal/render/helm/execute"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

var errChance = errors.New("its result differs from run to run")

// byChance matches the functions that ask the clock, the time zone or for random bytes.
var byChance = lazy.Regexp(`^(?:now|ago|date|date_in_zone|dateInZone|htmlDate.*|toDate|mustToDate|rand.*|shuffle|uuidv4|gen[A-Z].*|bcrypt|htpasswd|encryptAES)$`)

// newBase has the functions of Argo CD's applicationset/utils.
func newBase(options []string) *template.Template {
	functions := sprig.TxtFuncMap()
	for name := range functions {
		if byChance().MatchString(name) {
			functions[name] = func(...any) (any, error) { return nil, errChance }
		}
	}
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	return template.New("base").Option(options...).Funcs(functions).Funcs(template.FuncMap{
		"normalize": Normalize, "slugify": slugify, "toYaml": toYAML,
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(text, map[string]any{}) },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(text, []any{}) },
		// Sprig gives these in any order.
		"keys": charts.SortedKeys, "values": charts.SortedValues,
	})
}

var (
	notInName = lazy.Regexp(`[^a-z0-9.-]`)
	joints    = lazy.Regexp(`[.-]+`)
)

// Normalize makes a DNS name of a text, as Argo CD's SanitizeName does.
func Normalize(text string) string {
	const longest = 253
	name := notInName().ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a text, after an optional length and whether to cut between words. It panics on other types, which fails the template.
func slugify(arguments ...any) string {
	if len(arguments) == 0 {
		return ""
	}
	last := len(arguments) - 1
	name, longest, keepsWords := Normalize(arguments[last].(string)), 50, true
	if last > 0 {
		longest = arguments[0].(int)
	}
	if last > 1 {
		keepsWords = arguments[1].(bool)
	}
	if !keepsWords {
		name = name[:min(len(name), longest)]
	}
	slug := strings.Trim(joints().ReplaceAllString(name, "-"), "-")
	if longest <= 0 || len(slug) <= longest {
		return slug
	}
	if end := strings.LastIndexByte(slug[:longest+1], '-'); end >= 0 {
		return slug[:end]
	}
	return slug[:longest]
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string, value T) (T, error) {
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}
