package helm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/render"
)

// The limits on a chart with all its subcharts.
const (
	maxChartSize  = 100 << 20
	maxChartFiles = 50_000
	maxDepth      = 32
)

// errTooLarge is for a chart past one of the limits.
var errTooLarge = fmt.Errorf("the chart has more than the limit of %d MiB, %d files or %d levels", maxChartSize>>20, maxChartFiles, maxDepth)

// loader reads a chart as Helm's does, but through unsaved text, and with its local dependencies in place.
type loader struct {
	// session is nil while targets are only planned.
	session     *render.Session
	files       *render.Files
	size, count int
	// open has the folders on the way to the current one.
	open []string
	// buildsTopOnly and filter are as in Job.
	buildsTopOnly bool
	filter        *Filter
}

// Filter leaves files out before Helm sees them.
type Filter struct {
	// Key is the same for two that leave out the same.
	Key   string
	Omits func(path string) bool
}

func (l *loader) load(path string) (*Chart, error) {
	if slices.Contains(l.open, path) {
		return nil, fmt.Errorf("the chart in %s depends on itself", filepath.Base(path))
	}
	l.open = append(l.open, path)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	read := l.readTree
	if strings.HasSuffix(path, ".tgz") {
		read = l.readArchive
	}
	files, err := read(path)
	if err != nil {
		return nil, err
	}
	return l.assemble(path, files)
}

func (l *loader) readTree(dir string) (map[string]*render.File, error) {
	rules, err := l.ignoreRules(dir)
	if err != nil {
		return nil, fmt.Errorf("the %s of %s: %w", ignore.HelmIgnore, filepath.Base(dir), err)
	}
	rules.AddDefaults()
	files := map[string]*render.File{}
	return files, l.readFolder(dir, "", rules, files)
}

func (l *loader) ignoreRules(dir string) (*ignore.Rules, error) {
	file, err := l.files.Read(filepath.Join(dir, ignore.HelmIgnore))
	if errors.Is(err, fs.ErrNotExist) || l.omits(filepath.Join(dir, ignore.HelmIgnore)) {
		return ignore.Empty(), nil
	} else if err != nil {
		return nil, err
	}
	return ignore.Parse(strings.NewReader(file.Raw))
}

func (l *loader) readFolder(root, folder string, rules *ignore.Rules, files map[string]*render.File) error {
	if strings.Count(folder, "/") > maxDepth {
		return errTooLarge
	}
	entries, err := l.files.List(filepath.Join(root, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case entry.Name() == ".git" || rules.Ignore(name, entry):
		case entry.IsDir():
			err = l.readFolder(root, name, rules, files)
		case !l.omits(filepath.Join(root, name)):
			files[name], err = l.files.Read(filepath.Join(root, name))
			err = cmp.Or(err, l.charge(files[name]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) omits(path string) bool { return l.filter != nil && l.filter.Omits(path) }

func (l *loader) charge(file *render.File) error {
	if file != nil {
		l.size, l.count = l.size+len(file.Raw), l.count+1
	}
	if l.size > maxChartSize || l.count > maxChartFiles || len(l.open) > maxDepth {
		return errTooLarge
	}
	return nil
}

func (l *loader) readArchive(path string) (map[string]*render.File, error) {
	packed, err := l.files.Read(path)
	if err != nil {
		return nil, err
	}
	return l.unpack(packed)
}

type archiveKey cache.Key

// unpack gives each user of an archive files of its own, which lead to its line, and share their bytes with the others.
func (l *loader) unpack(packed *render.File) (map[string]*render.File, error) {
	contents, err := render.DeriveByContent(l.files, archiveKey(packed.Key()), func() (contents []*render.File, err error) {
		entries, err := archive.LoadArchiveFiles(strings.NewReader(packed.Raw))
		for _, entry := range entries {
			contents = append(contents, render.NewFile(entry.Name, entry.Data))
		}
		return contents, err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(packed.Path), err)
	}
	files := map[string]*render.File{}
	for _, content := range contents {
		files[content.Path] = content.Anchored(filepath.Join(packed.Path, content.Path), render.Spot{File: packed})
		err = cmp.Or(err, l.charge(content))
	}
	return files, err
}

// assemble takes the subcharts out of a chart's files.
func (l *loader) assemble(dir string, files map[string]*render.File) (*Chart, error) {
	c := &Chart{Files: map[string]*render.File{}, lacks: map[string]*render.Failure{}}
	below := map[string]map[string]*render.File{}
	for name, file := range files {
		inCharts, isBelow := strings.CutPrefix(name, "charts/")
		if !isBelow {
			c.Files[name] = file
			continue
		}
		sub, rest, _ := strings.Cut(inCharts, "/")
		if below[sub] == nil {
			below[sub] = map[string]*render.File{}
		}
		below[sub][rest] = file
	}
	if c.Files[ChartFile] == nil {
		return nil, fmt.Errorf("%s has no %s", filepath.Base(dir), ChartFile)
	}
	for _, name := range slices.Sorted(maps.Keys(below)) {
		if err := l.addSubchart(c, filepath.Join(dir, "charts", name), below[name]); err != nil {
			return nil, err
		}
	}
	if c.isUnbuilt = l.buildsTopOnly && len(l.open) > 1; c.isUnbuilt {
		return c, nil
	}
	l.addRemote(c)
	return c, l.addLocal(c, dir)
}

func (l *loader) addSubchart(c *Chart, path string, files map[string]*render.File) (err error) {
	isPacked := strings.HasSuffix(path, ".tgz") && files[""] != nil
	if strings.IndexAny(filepath.Base(path), "_.") == 0 || !isPacked && files[ChartFile] == nil {
		return nil
	}
	if isPacked {
		files, err = l.unpack(files[""])
	}
	if err != nil {
		return err
	}
	l.open = append(l.open, path)
	sub, err := l.assemble(path, files)
	l.open = l.open[:len(l.open)-1]
	if err != nil {
		return err
	}
	declared := c.Dependency(sub.name())
	isDownloaded := declared.Get("repository").Str() != "" && localPath(path, declared) == ""
	if declared.Node != nil && (isPacked || isDownloaded) {
		sub.anchorAt(declared.Spot())
	}
	c.Subcharts = append(c.Subcharts, sub)
	return nil
}

// moveInto makes a chart that of somebody else's repository.
func (c *Chart) moveInto(home *render.Checkout) {
	for _, chart := range c.Tree() {
		for name, file := range chart.Files {
			chart.Files[name] = home.Adopt(file)
		}
		for _, failure := range chart.lacks {
			if failure != nil {
				failure.Origin = render.Origin{At: home.At}
			}
		}
	}
}

// anchorAt makes a chart somebody else's, for which a line of ours stands.
func (c *Chart) anchorAt(spot render.Spot) {
	for _, chart := range c.Tree() {
		for name, file := range chart.Files {
			chart.Files[name] = file.Anchored(file.Path, spot)
		}
	}
}
