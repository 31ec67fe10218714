package python

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/graphfold/graphfold/internal/ahead"
	"github.com/graphfold/graphfold/python/internal/api"
	"github.com/graphfold/graphfold/python/internal/interp"
)

// build imports a script and compiles some of its functions into a library.
func (h *host) build(ctx context.Context, script Script, job *ahead.Job) (status int, err error) {
	imported := false
	status = h.ImportFile(ctx, script.Path, func(module *interp.Module) {
		imported = true
		sources := make([]ahead.Source, len(job.Functions))
		for i := 0; i < len(sources) && err == nil; i++ {
			sources[i], err = h.source(module, script.Path, job.Functions[i])
		}
		if err == nil {
			err = job.Build(ctx, sources)
		}
	})
	if !imported && status == ExitSuccess {
		return ExitFailure, fmt.Errorf(`%s exits while it is imported, so nothing was built; exit under if __name__ == "__main__"`, script.Path)
	} else if err == nil {
		return status, nil
	} else if ctx.Err() != nil {
		return ExitInterrupted, nil
	}
	if exception, ok := errors.AsType[*interp.Exception](err); ok && script.Stderr != nil {
		_, _ = io.WriteString(script.Stderr, exception.Traceback()) // A failure to write to Stderr has nowhere to be reported.
	}
	return ExitFailure, err
}

func (h *host) source(module *interp.Module, path, name string) (ahead.Source, error) {
	function, err := interp.GetAttr(module, name)
	if err != nil {
		return ahead.Source{}, fmt.Errorf("%s defines no %s", path, name)
	}
	example, err := interp.GetAttr(module, name+api.ExampleSuffix)
	if err != nil {
		return ahead.Source{}, fmt.Errorf("%s must define %s%s, a dict with an example of each argument of %[2]s", path, name, api.ExampleSuffix)
	}
	return h.session.Source(name, fromPython(example), func(keywords []api.Keyword) (api.Value, error) {
		result, err := interp.Call(function, nil, mapped(keywords, func(k api.Keyword) interp.Keyword {
			return interp.Keyword{Name: k.Name, Value: h.toPython(k.Value)}
		}))
		if err != nil {
			return nil, err
		}
		return fromPython(result), nil
	})
}
