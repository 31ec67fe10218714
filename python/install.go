package python

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/graphfold/graphfold/python/internal/api"
	"github.com/graphfold/graphfold/python/internal/interp"
)

// install creates the package graphfold in an interpreter.
func install(in *interp.Interpreter) (*host, error) {
	h := &host{Interpreter: in, classes: map[*api.Class]*interp.Class{}}
	h.session = api.NewSession(h)
	for _, m := range h.session.Modules {
		for _, c := range m.Classes {
			in.Module(m.Name).Set(c.Name, h.newClass(m.Name, c))
		}
	}
	for _, m := range h.session.Modules {
		module := in.Module(m.Name)
		module.Set("__doc__", interp.Str(m.Doc))
		for _, constant := range m.Constants {
			module.Set(constant.Name, h.toPython(constant.Value))
		}
		for _, f := range m.Functions {
			module.Set(f.Name, h.newFunction(f))
		}
	}
	for _, m := range h.session.Modules {
		for _, source := range m.Sources {
			if err := runSource(in, source, in.Module(m.Name)); err != nil {
				return nil, fmt.Errorf("loading %s: %w", source.Name, err)
			}
		}
	}
	return h, nil
}

func runSource(in *interp.Interpreter, source api.Source, into *interp.Module) error {
	module, err := in.RunLibrary(source.Name, source.File, source.Text)
	if err != nil {
		return err
	}
	for _, name := range source.Exports {
		value, err := interp.GetAttr(module, name)
		if err != nil {
			return err
		}
		into.Set(name, value)
	}
	return nil
}

func (h *host) newClass(module string, c *api.Class) *interp.Class {
	class := interp.NewClass(module + "." + c.Name).NativeOnly()
	class.Set("__doc__", interp.Str(c.Doc))
	for _, f := range c.Members {
		switch f.Kind {
		case api.Static:
			class.Set(f.Name, h.newFunction(f))
		case api.Method:
			class.Method(f.Name, func(self *interp.Instance, args []interp.Value, keywords []interp.Keyword) (interp.Value, error) {
				return h.invoke(f, append([]interp.Value{self}, args...), keywords)
			})
		case api.Property:
			class.Property(f.Name, func(self *interp.Instance) (interp.Value, error) {
				return h.invoke(f, []interp.Value{self}, nil)
			})
		}
	}
	h.classes[c] = class
	return class
}

func (h *host) newFunction(f *api.Function) interp.Value {
	return interp.NewFunction(f.Name, func(args []interp.Value, keywords []interp.Keyword) (interp.Value, error) {
		return h.invoke(f, args, keywords)
	})
}

func (h *host) invoke(f *api.Function, args []interp.Value, keywords []interp.Keyword) (interp.Value, error) {
	named := make([]api.Keyword, len(keywords))
	for i, keyword := range keywords {
		named[i] = api.Keyword{Name: keyword.Name, Value: fromPython(keyword.Value)}
	}
	result, err := h.session.Invoke(f, mapped(args, fromPython), named)
	if err != nil {
		return nil, raised(err)
	}
	return h.toPython(result), nil
}

var exceptionClasses = map[api.ErrorClass]*interp.Class{
	api.AttributeError: interp.AttributeError, api.KeyboardInterrupt: interp.KeyboardInterrupt,
	api.KeyError: interp.KeyError, api.MemoryError: interp.MemoryError, api.OSError: interp.OSError,
	api.RuntimeError: interp.RuntimeError, api.TypeError: interp.TypeError, api.ValueError: interp.ValueError,
	api.IndexError: interp.NewClass("IndexError", interp.IndexError, interp.ValueError),
}

// raised returns the interpreter's form of an error from the API.
func raised(err error) error {
	e, ok := errors.AsType[*api.Exception](err)
	switch {
	case !ok:
		return err
	case e.Errno != 0 && e.Path != "":
		return &fs.PathError{Path: e.Path, Err: e.Errno}
	case e.Errno != 0:
		return e.Errno
	}
	return interp.Errorf(exceptionClasses[e.Class], "%s", e.Message)
}
