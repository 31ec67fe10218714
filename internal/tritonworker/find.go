package tritonworker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// release is the Triton whose internals worker.py uses.
const release = "3.6"

const (
	pythonVariable  = "GF_TRITON_PYTHON"
	timeoutVariable = "GF_TRITON_TIMEOUT"
)

// candidates returns the interpreters to try, in order.
func candidates() []string {
	if chosen := os.Getenv(pythonVariable); chosen != "" {
		return []string{chosen}
	}
	names := []string{"python3", "python"}
	if cache, err := os.UserCacheDir(); err == nil {
		// scripts/setup-triton installs there.
		names = slices.Insert(names, 0, filepath.Join(cache, "graphfold", "triton", "bin", "python"))
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err != nil
	})
}

// timeout returns how long a worker may take over one answer.
func timeout() (time.Duration, error) {
	text := os.Getenv(timeoutVariable)
	if text == "" {
		return 5 * time.Minute, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s is %q, and must be a positive time such as 90s or 10m", timeoutVariable, text)
	}
	return limit, nil
}

// startFirst starts a worker on the first of the interpreters that has the right Triton.
func startFirst(ctx context.Context, pythons []string) (*process, error) {
	if _, err := timeout(); err != nil {
		return nil, err
	}
	var tried strings.Builder
	for _, python := range pythons {
		w, err := startChecked(ctx, python)
		if err == nil {
			return w, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		fmt.Fprintf(&tried, "\n  %s: %v", python, err)
	}
	if len(pythons) == 0 {
		tried.WriteString("\n  there is no python3 on the PATH")
	}
	return nil, fmt.Errorf("%w: run scripts/setup-triton, or set %s to a Python that has it%s", ErrMissing, pythonVariable, &tried)
}

func startChecked(ctx context.Context, python string) (*process, error) {
	w, err := start(python)
	if err != nil {
		return nil, err
	}
	greeting, err := w.ask(ctx, nil)
	switch {
	case err != nil:
	case greeting.Error != "":
		err = errors.New(greeting.Error)
	case !strings.HasPrefix(greeting.Triton, release+"."):
		err = fmt.Errorf("it has Triton %s", greeting.Triton)
	default:
		w.Version = greeting.Triton
		return w, nil
	}
	w.stop()
	return nil, err
}
