package mlir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/internal/toy"
)

func newContext(t *testing.T) *mlir.Context {
	toy.RegisterPasses()
	ctx := mlir.NewContext(toy.Dialect)
	t.Cleanup(ctx.Close)
	return ctx
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, source string) *mlir.Module {
	t.Helper()
	m, err := newContext(t).Parse(source)
	must(t, err)
	return m
}

// function wraps a body, which starts on line 2, in a function of %x, %y and %n.
func function(body string) string {
	return "func.func @f(%x: f32, %y: f32, %n: index) {\n" + body + "\nreturn\n}"
}

func find(m *mlir.Module, name string) (found mlir.Operation) {
	m.Operation().Walk(func(op mlir.Operation) {
		if found.IsNil() && op.Is(name) {
			found = op
		}
	})
	return found
}

// outline lists a module's ops in order, less the module and function around them.
func outline(m *mlir.Module) string {
	var names []string
	m.Operation().Walk(func(op mlir.Operation) {
		if name := op.Name(); name != "builtin.module" && !strings.HasPrefix(name, "func.") {
			names = append(names, strings.TrimPrefix(name, "toy."))
		}
	})
	return strings.Join(names, " ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want %q", want)
	}
	contains(t, err.Error(), want)
}

func panics(t *testing.T, want string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		message := fmt.Sprint(recover())
		if !strings.HasPrefix(message, "mlir: ") || !strings.Contains(message, want) {
			t.Errorf("panic is %q; want mlir: ...%s...", message, want)
		}
	}()
	f()
}
