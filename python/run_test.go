package python_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/testdevice"
	"github.com/graphfold/graphfold/python"
)

var auto = fold.Options{Backend: "auto"}

// run runs a script, and returns its status and all that it printed.
func run(t *testing.T, options fold.Options, path string, args ...string) (int, string) {
	t.Helper()
	var output strings.Builder
	ctx := fold.WithOptions(t.Context(), options)
	status, err := python.Run(ctx, python.Script{Path: path, Args: args, Stdout: &output, Stderr: &output})
	if err != nil {
		t.Fatal(err)
	}
	return status, output.String()
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// The scripts hold their own assertions.
func TestScripts(t *testing.T) {
	for _, name := range []string{
		"cases", "kernels", "tensors", "files", "gradient_cases", "reducers", "indexing", "complex", "draws", "training", "jit",
		"geometry_cases", "neighbours", "patterns", "plots", "point_files", "schedules", "stores",
	} {
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); name == "schedules" {
				testdevice.CPUOnly(t, "it is about the CPU's schedules")
			}
			if status, output := run(t, auto, filepath.Join("testdata", name+".py"), t.TempDir()); status != python.ExitSuccess {
				t.Errorf("status %d:\n%s", status, output)
			}
		})
	}
}

func TestPlacingTensors(t *testing.T) {
	if status, output := run(t, fold.Options{Backend: "auto", Device: "cpu"}, filepath.Join("testdata", "devices.py")); status != python.ExitSuccess {
		t.Errorf("status %d:\n%s", status, output)
	}
}

func TestLoopScripts(t *testing.T) {
	for backend, reported := range map[string]string{"reference": "reference", "native": testdevice.Backend("")} {
		for _, name := range []string{"loops", "solvers", "solver_gradients"} {
			t.Run(name+"/"+backend, func(t *testing.T) {
				t.Parallel()
				if status, output := run(t, fold.Options{Backend: backend}, filepath.Join("testdata", name+".py"), reported); status != python.ExitSuccess {
					t.Errorf("status %d:\n%s", status, output)
				}
			})
		}
	}
}

func TestOperationsCarryTheScriptsLines(t *testing.T) {
	t.Chdir(t.TempDir())
	status, output := run(t, fold.Options{Backend: "native", DumpDir: "."}, writeFile(t, "script.py", `import graphfold as gf
class Kernel(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return src.x.tanh()
out = Kernel()(graph=gf.Graph.from_coo([0], [0]), src={"x": gf.tensor([1.0])})
out.realize()
`))
	dump, err := os.ReadFile("000-Kernel.domain.mlir")
	if output += string(dump); err != nil {
		t.Error(err)
	}
	for _, want := range []string{`"script.py":4`, `"script.py":5`} {
		if status != python.ExitSuccess || !strings.Contains(output, want) {
			t.Errorf("status %d, and no location %s in:\n%s", status, want, output)
		}
	}
	if strings.Contains(output, ".go") || strings.Contains(output, "passing.py") {
		t.Errorf("a location is inside Graphfold:\n%s", output)
	}
}

const badInputSetUp = `import graphfold as gf
g, x = gf.Graph.from_csr([0, 2, 3, 5], [0, 2, 1, 0, 1]), gf.ones([3])
def kernel(edge, **attributes):
    k = gf.MessagePassing()
    for name, value in dict(attributes, edge=edge).items():
        setattr(k, name, value)
    return k
def call(edge, **attributes):
    return kernel(edge, **attributes)(graph=g, ndata={"x": x})
copy = kernel(lambda src, dst, edge: src.x)
p = gf.ones([3], requires_grad=True)
`

func TestBadInputIsRefusedAtItsLine(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "bad.txt", "1 2\n3 x\n4 5\n")
	line := strings.Count(badInputSetUp, "\n") + 1
	for _, c := range []struct{ code, class, cause string }{
		{`gf.tensor([[1, 2], [3]])`, "ValueError", "data[1] has length 1, but data[0] has length 2"},
		{`gf.tensor([[1, 2], [3, [4]]])`, "ValueError", "data[1][1] has length 1, but data[0][0] is a number"},
		{`gf.tensor([[1], 2])`, "ValueError", "data[1] is a number"},
		{`gf.tensor([1, "2"])`, "TypeError", "data[1] must be a number, not str"},
		{`gf.tensor([x])`, "TypeError", "data[0] must be a number, not Tensor"},
		{`gf.tensor([2**64])`, "ValueError", "does not fit 64 bits"},
		{`gf.tensor([[0, 1], [2**31, 0]], gf.int32)`, "ValueError", "data[1][0] is 2147483648"},
		{`gf.tensor([1.5], gf.int64)`, "ValueError", "data[0] is 1.5"},
		{`a = []; a.append(a); gf.tensor(a)`, "ValueError", "nested"},
		{`gf.tensor([[0] * 10**5] * 10**5)`, "MemoryError", "items"},
		{`gf.tensor([1], requires_grad=True)`, "TypeError", "needs a float dtype"},
		{`gf.tensor([1], device="tpu")`, "ValueError", "cpu, cuda or emulated"},
		{`gf.zeros(2, 3)`, "TypeError", "dtype must be a dtype"},
		{`gf.zeros([2, 1.0])`, "TypeError", "shape[1] must be an int"},
		{`gf.zeros([-2])`, "ValueError", "negative"},
		{`gf.zeros()`, "TypeError", "missing the argument 'shape'"},
		{`gf.zeros([1], size=2)`, "TypeError", "unexpected keyword argument 'size'"},
		{`gf.rand([2**44], seed=1)`, "MemoryError", ""},
		{`gf.zeros([2**40, 0]).tolist()`, "MemoryError", "items"},
		{`x + gf.ones([4])`, "ValueError", "[4]"},
		{`x + gf.ones([3], gf.float64)`, "TypeError", "float64"},
		{`x == [1, 1, 1]`, "TypeError", "gf.tensor"},
		{`x + "1"`, "TypeError", "unsupported operand"},
		{`x.sum(1)`, "ValueError", "axis"},
		{`x.sum(0, dim=0)`, "TypeError", "both axis and dim"},
		{`x.sum(())`, "ValueError", "axis is empty"},
		{`bool(x)`, "ValueError", "not a single number"},
		{`int(x.sum() / 0)`, "ValueError", "cannot become an int"},
		{`gf.max(x)`, "TypeError", "t.max()"},
		{`gf.Tensor()`, "TypeError", "cannot create"},
		{`gf.Graph.from_csr([0, 3, 2], [0, 0, 0])`, "ValueError", "row_ptr has 2 at position 2"},
		{`gf.Graph.from_coo([4294967297], [0], 3, 3)`, "ValueError", "4294967297"},
		{`gf.Graph.from_coo([0, 1.5], [0, 0])`, "TypeError", "src[1] must be an int"},
		{`gf.Graph.from_coo(x, x)`, "TypeError", "src must hold int32 or int64"},
		{`copy(graph=[], src={"x": x})`, "TypeError", "graph must be a gf.Graph"},
		{`copy(src={"x": x})`, "TypeError", "is called with keywords: graph="},
		{`copy(g, {"x": x})`, "TypeError", "is called with keywords: graph="},
		{`copy(graph=g, src=x)`, "TypeError", "src must be a dict"},
		{`copy(graph=g, src={"x": [1, 2, 3]})`, "TypeError", `src["x"] must be a tensor`},
		{`copy(graph=g, src={"x": gf.ones([4])})`, "ValueError", "has 3 sources"},
		{`copy(graph=g, src={"x": x}, dt=1)`, "TypeError", "'dt', which neither"},
		{`copy(graph=g, src={"x": x}); copy.ir("ttir")`, "KeyError", "domain, iter, kernel"},
		{`copy.explain()`, "KeyError", "not been called"},
		{`gf.MessagePassing()(graph=g)`, "TypeError", "needs a method edge"},
		{`call(lambda s, d, e: s.y)`, "AttributeError", `src has no field "y"`},
		{`call(lambda s, d, e: 1 if s.x > gf.ones([2]) else 0)`, "TypeError", "gf.where"},
		{`call(lambda s, d, e: None)`, "TypeError", "the result of edge() must be a tensor"},
		{`call(lambda s, d, e: s.x, node=lambda d, a: (a, "b"))`, "TypeError", "the result of node()[1]"},
		{`call(lambda s, d, e: s.x, reducer=gf.sum)`, "TypeError", "reducer must be gf.sum()"},
		{`k = kernel(lambda s, d, e: k(graph=g)); k(graph=g)`, "RuntimeError", "its own edge"},
		{`kept = []; call(lambda s, d, e: kept.append(s.x) or s.x); kept[0] + 1`, "ValueError", "used outside"},
		{`x[3]`, "IndexError", "3 is out of range for axis 0"},
		{`x[0, 0]`, "IndexError", "too many"},
		{`x[..., ...]`, "IndexError", "one ellipsis"},
		{`x[[0, -1]]`, "IndexError", "-1 at position 1"},
		{`x[x[:2] > 0]`, "IndexError", "does not fit"},
		{`x[x.argmax() + 3].item()`, "IndexError", fmt.Sprintf("script.py:%d: the index has 3", line)},
		{`m = x > 0; gf.ones([3, 3])[..., m, m]`, "IndexError", "must be the last index"},
		{`x[::0]`, "ValueError", "step"},
		{`x[0.5]`, "TypeError", "an index must be"},
		{`x[x]`, "TypeError", "not float32"},
		{`x[:1.0]`, "TypeError", "a part of a slice"},
		{`x[0] = 1`, "TypeError", "in place"},
		{`x @ gf.ones([2, 2])`, "ValueError", "do not multiply"},
		{`x @ 2`, "TypeError", "both sides"},
		{`x.permute(0, 0)`, "ValueError", "permutation"},
		{`gf.concat([])`, "ValueError", "at least one"},
		{`gf.concat([x, gf.ones([3, 1])])`, "ValueError", "tensor 1 does not fit"},
		{`gf.stack([x, x[1:]])`, "ValueError", "tensor 1 has shape [2]"},
		{`x.segment_sum([0, 1, 2], 2)`, "IndexError", "2 at position 2"},
		{`x.segment_sum([0], 2)`, "ValueError", "do not go with"},
		{`gf.tensor([1j], gf.float32)`, "TypeError", "complex"},
		{`call(lambda s, d, e: s.x[s.x > 0])`, "TypeError", "inside an edge or node function"},
		{`call(lambda s, d, e: s.x.nonzero())`, "TypeError", "inside an edge or node function"},
		{`call(lambda s, d, e: (s.x * x).argsort())`, "TypeError", "inside an edge or node function"},
		{`call(lambda s, d, e: s.x, reducer=gf.online_softmax())`, "ValueError", "self.reducer(score, value)"},
		{`call(lambda s, d, e: s.x, reducer=gf.Reducer())`, "TypeError", "needs the methods identity"},
		{`r = gf.Reducer(); r.identity, r.combine = lambda: (0, 0), max; call(lambda s, d, e: s.x, reducer=r)`, "ValueError", "identity returns 2 values"},
		{`r = gf.Reducer(); r.identity, r.combine = lambda: 0, lambda a, b: "c"; call(lambda s, d, e: s.x, reducer=r)`, "TypeError", "the result of combine()"},
		{`call(lambda s, d, e: gf.autograd.grad(s.x * p[0], p))`, "TypeError", "inside the edge function"},
		{`gf.autograd.grad(p, p)`, "ValueError", "needs a grad_output"},
		{`gf.autograd.grad(p, p, x[:2])`, "ValueError", "grad_output has [2]"},
		{`gf.autograd.grad(p.sum(), x)`, "ValueError", "does not require gradients"},
		{`gf.autograd.grad(x.sum(), p)`, "ValueError", "allow_unused"},
		{`gf.autograd.grad(p.argmax(), p)`, "TypeError", "int64 has no gradient"},
		{`gf.autograd.grad(p.sum(), p, checkpoint="all")`, "ValueError", "auto, save, recompute"},
		{`gf.autograd.value_and_grad(sum, 1)(x)`, "ValueError", "argnums has 1"},
		{`gf.nn.Linear(0, 2)`, "ValueError", "must be positive"},
		{`gf.nn.Linear(2, 2)(x)`, "ValueError", "takes 2 features"},
		{`gf.nn.LayerNorm(1)(x)`, "ValueError", "takes 1 features"},
		{`gf.nn.MLP([2])`, "ValueError", "two sizes"},
		{`gf.nn.Module()(x)`, "TypeError", "needs a method forward"},
		{`gf.nn.dropout(x, 1.5)`, "ValueError", "from 0 to 1"},
		{`gf.nn.mse(x, x[:, None])`, "ValueError", "equal shapes"},
		{`gf.nn.cross_entropy(x, x[0])`, "TypeError", "labels must be int32"},
		{`gf.nn.cross_entropy(x, gf.tensor(0), reduction="all")`, "ValueError", "mean, sum or none"},
		{`gf.optim.SGD([], 1)`, "ValueError", "no parameters"},
		{`gf.optim.SGD([p * 2], 1)`, "ValueError", "no parameter"},
		{`gf.optim.SGD([p, p], 1)`, "ValueError", "twice"},
		{`gf.optim.Adam([p], betas=(0.9, 1))`, "ValueError", "betas[1]"},
		{`gf.optim.Adam([p]).lr = -1`, "ValueError", "not negative"},
		{`gf.optim.Adam([p]).step([x, x])`, "ValueError", "got 2 gradients"},
		{`gf.optim.Adam([p]).step([x[:1]])`, "ValueError", "its gradient is"},
		{`gf.jit(lambda: copy)()`, "TypeError", "may return tensors"},
		{`gf.io.read_graph("bad.txt")`, "ValueError", "bad.txt:2: "},
		{`gf.io.read_graph("absent.txt")`, "FileNotFoundError", "'absent.txt'"},
		{`gf.save(x, "absent/x.npy")`, "FileNotFoundError", "absent"},
		{`gf.save(x, "x.xlsx")`, "ValueError", "must end in .npy"},
		{`gf.save("x.npy", x)`, "TypeError", "value must be a tensor, a graph or a dict"},
	} {
		status, output := run(t, auto, writeFile(t, "script.py", badInputSetUp+c.code+"\nprint('not refused')\n"))
		lines := strings.Split(strings.TrimSpace(output), "\n")
		last, innermost := lines[len(lines)-1], lines[max(len(lines)-3, 0)]
		// A mistake in a call is found where the set-up makes it.
		placed := strings.Contains(innermost, fmt.Sprintf(`"script.py", line %d,`, line)) ||
			strings.HasSuffix(innermost, "in call") && strings.Contains(output, fmt.Sprintf("line %d,", line))
		if status != python.ExitFailure || !strings.HasPrefix(last, c.class+": ") || !strings.Contains(last, c.cause) ||
			!placed || strings.Contains(output, ".go:") {
			t.Errorf("%s: want %s with %q, got status %d:\n%s", c.code, c.class, c.cause, status, output)
		}
	}
}
