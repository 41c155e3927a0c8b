package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
)

// source is the Go source of one release.
type source struct {
	modules  map[string]fs.FS
	packages map[string]*goPackage
}

// goPackage is what the table needs of a Go package.
type goPackage struct {
	path, group string
	types       map[string]*goType
	// constants lists the string constants of each named type.
	constants map[string][]string
	// lifecycle holds the minor release that a method such as "Ingress.APILifecycleRemoved" returns.
	lifecycle map[string]int
}

type goType struct {
	spec *ast.TypeSpec
	// markers are the "+name" comments above the type.
	markers []string
	imports map[string]string
}

func download(p pin) (*source, error) {
	src := &source{modules: map[string]fs.FS{}, packages: map[string]*goPackage{}}
	extensions := "k8s.io/apiextensions-apiserver"
	if p.release >= 38 {
		extensions = "k8s.io/apiextensions-api" // the types got a module of their own
	}
	for module, version := range map[string]string{
		"k8s.io/api":             p.api,
		"k8s.io/apimachinery":    p.machinery,
		"k8s.io/kube-aggregator": p.aggregator,
		extensions:               p.extensions,
	} {
		files, err := openModule(module + "@v0." + version)
		if err != nil {
			return nil, err
		}
		src.modules[module] = files
	}
	return src, nil
}

// openModule reads the module's archive, which the go command fetches and
// verifies even for a module that it is too old to build.
func openModule(module string) (fs.FS, error) {
	command := exec.Command("go", "mod", "download", "-json", module)
	command.Dir = os.TempDir() // outside our module, whose go.sum must not grow
	command.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	out, runErr := command.Output()
	var answer struct{ Zip, Error string }
	if err := json.Unmarshal(out, &answer); err != nil || answer.Zip == "" {
		return nil, fmt.Errorf("download %s: %s: %w", module, answer.Error, errors.Join(runErr, err))
	}
	data, err := os.ReadFile(answer.Zip)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return fs.Sub(archive, module)
}

// apiPackages lists the packages that may define a kind.
func (s *source) apiPackages() ([]string, error) {
	var paths []string
	for _, module := range slices.Sorted(maps.Keys(s.modules)) {
		pattern := "pkg/apis/*/v*/register.go"
		if module == "k8s.io/api" {
			pattern = "*/v*/register.go"
		}
		files, err := fs.Glob(s.modules[module], pattern)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			paths = append(paths, module+"/"+path.Dir(file))
		}
	}
	return paths, nil
}

func (s *source) load(importPath string) (*goPackage, error) {
	if pkg := s.packages[importPath]; pkg != nil {
		return pkg, nil
	}
	parts := strings.SplitN(importPath, "/", 3)
	if len(parts) < 3 || s.modules[parts[0]+"/"+parts[1]] == nil {
		return nil, fmt.Errorf("package %q is in no pinned module", importPath)
	}
	module := s.modules[parts[0]+"/"+parts[1]]
	names, err := fs.Glob(module, parts[2]+"/*.go")
	if err != nil {
		return nil, err
	}
	pkg := &goPackage{path: importPath, types: map[string]*goType{}, constants: map[string][]string{}, lifecycle: map[string]int{}}
	for _, name := range names {
		isNeedless := strings.Contains(name, "generated") && !strings.Contains(name, "lifecycle")
		if isNeedless || strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := fs.ReadFile(module, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pkg.addFile(file)
	}
	s.packages[importPath] = pkg
	return pkg, nil
}

func (p *goPackage) addFile(file *ast.File) {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath := stringValue(spec.Path)
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = importPath
	}
	previous := file.Package
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			p.addLifecycle(decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if named, ok := spec.(*ast.TypeSpec); ok {
					p.types[named.Name.Name] = &goType{named, markers(file, previous, decl.Pos()), imports}
				} else if decl.Tok == token.CONST {
					p.addConstant(spec.(*ast.ValueSpec))
				}
			}
		}
		previous = decl.End()
	}
}

func markers(file *ast.File, from, to token.Pos) []string {
	var found []string
	for _, group := range file.Comments {
		if group.Pos() < from || group.Pos() > to {
			continue
		}
		for _, comment := range group.List {
			if marker, ok := strings.CutPrefix(comment.Text, "// +"); ok {
				found = append(found, strings.TrimSpace(marker))
			}
		}
	}
	return found
}

// addConstant reads both `A T = "a"` and `A = T("a")`.
func (p *goPackage) addConstant(spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	typ, value := spec.Type, spec.Values[0]
	if call, ok := value.(*ast.CallExpr); ok && len(call.Args) == 1 {
		typ, value = call.Fun, call.Args[0]
	}
	literal, ok := value.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return
	}
	if spec.Names[0].Name == "GroupName" {
		p.group = stringValue(literal)
	} else if name, ok := typ.(*ast.Ident); ok {
		p.constants[name.Name] = append(p.constants[name.Name], stringValue(literal))
	}
}

// addLifecycle reads a method that prerelease-lifecycle-gen wrote, which is what the server asks.
func (p *goPackage) addLifecycle(method *ast.FuncDecl) {
	if name := method.Name.Name; name != "APILifecycleIntroduced" && name != "APILifecycleRemoved" {
		return
	}
	receiver := method.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name
	minor := method.Body.List[0].(*ast.ReturnStmt).Results[1].(*ast.BasicLit).Value
	p.lifecycle[receiver+"."+method.Name.Name], _ = strconv.Atoi(minor)
}

// shortPath is the package's name in the table, such as "core/v1".
func (p *goPackage) shortPath() string {
	return path.Base(path.Dir(p.path)) + "/" + path.Base(p.path)
}

func stringValue(literal *ast.BasicLit) string {
	value, _ := strconv.Unquote(literal.Value) // the parser has checked it
	return value
}
