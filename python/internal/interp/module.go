package interp

import (
	"cmp"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-python/gpython/py"
)

// library holds the standard modules that are written in Python.
//
//go:embed lib/*.py
var library embed.FS

// absentModules gives a way round the modules that scripts most often miss.
var absentModules = map[string]string{
	"numpy":       "use graphfold tensors, and gf.load for .npy files",
	"random":      "use gf.rand, gf.randn or gf.randint",
	"argparse":    "read sys.argv",
	"dataclasses": "write __init__, or use collections.namedtuple",
	"pathlib":     "use os.path",
}

// Module is a Python module.
type Module struct {
	opaque
	name    string
	globals py.StringDict
	file    string
	lines   []string
	library bool // its frames stay out of tracebacks
}

func newModule(name string) *Module {
	return &Module{name: name, globals: py.StringDict{"__name__": Str(name)}}
}

// Module returns the native module with a dotted name, creating it and its
// parents if need be. A submodule is an attribute of its parent.
func (in *Interpreter) Module(name string) *Module {
	if in.modules[name] == nil {
		in.modules[name] = newModule(name)
		if parent, child := splitModuleName(name); parent != "" {
			in.Module(parent).Set(child, in.modules[name])
		}
	}
	return in.modules[name]
}

// Set binds a name in the module.
func (m *Module) Set(name string, value Value) { m.globals[name] = value }

func (m *Module) define(header string, fn func(a []Value) Value) {
	f := builtin(header, fn)
	m.Set(f.name, f)
}

func splitModuleName(name string) (parent, child string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// execute runs text as the body of m, which can be imported meanwhile.
func (in *Interpreter) execute(m *Module, file, text string) {
	m.file = file
	m.Set("__file__", Str(file))
	in.modules[m.name] = m
	if failure := attempt(func() { in.start(in.newFrame(in.compileModule(m, text), nil)) }); failure != nil {
		delete(in.modules, m.name)
		panic(failure)
	}
}

func (in *Interpreter) importModule(name string) *Module {
	m := in.findModule(name)
	if m == nil {
		throw(moduleNotFoundError, "No module named '%s'; %s", name, cmp.Or(absentModules[name],
			"a script can import the files beside it and the standard modules listed in docs/python-subset.md"))
	}
	return m
}

// findModule imports a module, or returns nil if there is none of that name.
func (in *Interpreter) findModule(name string) *Module {
	parentName, child := splitModuleName(name)
	var parent *Module
	if parentName != "" {
		parent = in.importModule(parentName)
	}
	if m := in.modules[name]; m != nil {
		return m
	}
	m := newModule(name)
	if !in.loadGoModule(name) && !in.loadUserModule(m) && !in.loadLibraryModule(m) && !in.loadFolder(m) {
		return nil
	}
	if parent != nil {
		parent.Set(child, in.modules[name])
	}
	return in.modules[name]
}

func (in *Interpreter) loadGoModule(name string) bool {
	switch name {
	case "math":
		fillMath(in.Module(name))
	case "time":
		in.fillTime(in.Module(name))
	case "os":
		fillOS(in.Module(name), in.Module("os.path"))
	default:
		return false
	}
	return true
}

// stems returns the paths that a module could have, without ".py".
func (in *Interpreter) stems(m *Module) (stems []string) {
	for _, folder := range in.searchPath.Items {
		stems = append(stems, filepath.Join(asString(folder), strings.ReplaceAll(m.name, ".", "/")))
	}
	return stems
}

func (in *Interpreter) loadUserModule(m *Module) bool {
	for _, stem := range in.stems(m) {
		for _, file := range []string{filepath.Join(stem, "__init__.py"), stem + ".py"} {
			if _, err := os.Stat(file); err == nil {
				text, err := os.ReadFile(file)
				check(err)
				in.execute(m, file, string(text))
				return true
			}
		}
	}
	return false
}

// loadFolder makes a package of a folder of sources with no __init__.py. Any module of its name comes first.
func (in *Interpreter) loadFolder(m *Module) bool {
	for _, stem := range in.stems(m) {
		if sources, err := fs.Glob(os.DirFS(stem), "*.py"); err == nil && len(sources) > 0 {
			in.modules[m.name] = m
			return true
		}
	}
	return false
}

func (in *Interpreter) loadLibraryModule(m *Module) bool {
	text, err := library.ReadFile("lib/" + m.name + ".py")
	if err != nil {
		return false
	}
	m.library = true
	in.execute(m, m.name+".py", string(text))
	return true
}

// importName is `from module import name`.
func (in *Interpreter) importName(module, name string) Value {
	if v := in.importModule(module).globals[name]; v != nil {
		return v
	}
	submodule := in.findModule(module + "." + name)
	if submodule == nil {
		throw(ImportError, "cannot import name '%s' from '%s'", name, module)
	}
	return submodule
}

// importAll is `from other import *`.
func (m *Module) importAll(other *Module) {
	if names := other.globals["__all__"]; names != nil {
		for name := range each(names) {
			m.Set(asString(name), getAttr(other, asString(name)))
		}
		return
	}
	for name, value := range other.globals {
		if !strings.HasPrefix(name, "_") {
			m.Set(name, value)
		}
	}
}
