package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graphfold/graphfold/internal/ahead"
	"github.com/graphfold/graphfold/internal/testextent"
)

// succeeds returns what a command prints.
func succeeds(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command.Args, err, output, &stderr)
	}
	return string(output)
}

// A workshop is a folder for libraries and the programs that call them.
type workshop struct{ folder, runtime string }

func newWorkshop(t *testing.T) workshop {
	w := workshop{folder: t.TempDir()}
	w.runtime = filepath.Join(w.folder, runtimeArchive)
	succeeds(t, exec.Command("go", "build", "-buildmode=c-archive", "-o", w.runtime, "../libgraphfold_rt"))
	return w
}

func (w workshop) gf(t *testing.T, script, line string) *exec.Cmd {
	return gf(t, script, "GF_CPU= GF_RUNTIME="+w.runtime+" "+line)
}

func (w workshop) build(t *testing.T, script, name, arguments string) {
	succeeds(t, w.gf(t, script, fmt.Sprintf("build script.py -o %s/lib%s.so %s", w.folder, name, arguments)))
}

func (w workshop) compile(t *testing.T, compiler, source string, flags ...string) string {
	program := filepath.Join(w.folder, filepath.Base(source)+".out")
	common := []string{"-Wall", "-Wextra", "-Werror", "-pthread", "-o", program, source, "-I" + w.folder, "-L" + w.folder, "-Wl,-rpath," + w.folder}
	succeeds(t, exec.Command(compiler, append(common, flags...)...))
	return program
}

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestBuiltLibraries(t *testing.T) {
	t.Parallel()
	w, model, cases := newWorkshop(t), contents(t, "../../examples/ship/model.py"), contents(t, "testdata/build/cases.py")
	functions, calls := "layer sizes same", 4
	if testextent.AtLeast(testextent.CI) {
		functions, calls = functions+" loop attend ends solved near forces rows lookup deep settle", 24
	}
	w.build(t, "import graphfold as gf\nf, f_example = lambda x: x, {'x': gf.zeros([2])}", "model", "f") // The next replaces its files.
	w.build(t, model, "model", "forward pagerank --grad")
	w.build(t, cases, "cases", functions+" --grad")
	example := w.compile(t, "cc", "../../examples/ship/main.c", "-std=c99", "-pedantic", "-lmodel")

	t.Run("the example links no compiler", func(t *testing.T) {
		linked := strings.ToLower(succeeds(t, exec.Command("ldd", example)))
		if linked = strings.ReplaceAll(linked, strings.ToLower(w.folder), ""); !strings.Contains(linked, "libmodel.so") ||
			strings.Contains(linked, "llvm") || strings.Contains(linked, "mlir") || strings.Contains(linked, "graphfold") {
			t.Errorf("it links\n%s", linked)
		}
		alone := exec.Command(example)
		alone.Env = []string{}
		if got, want := succeeds(t, alone), succeeds(t, w.gf(t, model, "run script.py")); got != want || strings.Count(got, "\n") != 3 {
			t.Errorf("C prints\n%sand gf\n%s", got, want)
		}
	})
	t.Run("results at other sizes are gf's", func(t *testing.T) {
		check := exec.Command(w.compile(t, "cc", "testdata/build/check.c", "-lcases", "-ldl", "-lm"))
		check.Stdin = strings.NewReader(succeeds(t, w.gf(t, cases, "run script.py "+functions)))
		if got, want := succeeds(t, check), fmt.Sprintln(6*calls, "agreed"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	t.Run("bad arguments, and two libraries on several threads", func(t *testing.T) {
		got := succeeds(t, exec.Command(w.compile(t, "c++", "testdata/build/misuse.cc", "-lcases", "-lmodel")))
		if diff := cmp.Diff(contents(t, "testdata/build/misuse.txt"), got); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("a CPU that lacks a feature", func(t *testing.T) {
		if ahead.BestCPU() == "x86-64" {
			t.Skip("the library needs no feature that could be hidden")
		}
		older := exec.Command(example)
		older.Env = []string{"GODEBUG=cpu.sse42=off"}
		if output, _ := older.CombinedOutput(); older.ProcessState.ExitCode() != 4 || !strings.Contains(string(output), "this machine lacks SSE4.2") {
			t.Errorf("%v: %s", older.ProcessState, output)
		}
	})
	t.Run("the header", func(t *testing.T) {
		build := w.gf(t, `import graphfold as gf
def f(x, weight, long, mode):
    return {"head": (x @ weight)[:3], "rest": x[1:] > long}
f_example = {"x": gf.zeros([5, 2]), "weight": gf.zeros([2, 6]), "long": 1.0, "mode": "fast"}`, "build script.py f --cpu x86-64")
		if output, err := build.CombinedOutput(); err != nil || !strings.Contains(string(output), "note: f takes only weight_rows = 2") {
			t.Fatalf("%v: %s", err, output)
		}
		header := contents(t, filepath.Join(build.Dir, "script.h"))
		for _, want := range []string{
			"for x86-64.", "weight  in   float32 [2, 6]", "head    out  float32 [3, 6]", "rest    out  bool [x_rows - 1, 2]",
			"x_rows >= 3 (script.py:3)", "double long_,", "bool *rest, int64_t rest_len);",
		} {
			if !strings.Contains(header, want) {
				t.Errorf("it lacks %q:\n%s", want, header)
			}
		}
	})
}

func TestBuildKeepsTheUsersHeader(t *testing.T) {
	t.Parallel()
	const own = "int mine(void);\n"
	build := gf(t, "import graphfold as gf\nf, f_example = lambda x: x, {'x': gf.zeros([2])}", "GF_RUNTIME=script.py build script.py f")
	header := filepath.Join(build.Dir, "script.h")
	if err := os.WriteFile(header, []byte(own), 0o600); err != nil {
		t.Fatal(err)
	}
	output, _ := build.CombinedOutput()
	if build.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "script.h is not a header that gf wrote") || contents(t, header) != own {
		t.Errorf("%v:\n%s", build.ProcessState, output)
	}
}

func TestBuildRefusals(t *testing.T) {
	t.Parallel()
	const script = `import math
import graphfold as gf
g = gf.Graph.from_coo([0, 1, 2], [1, 0, 3])
class Copy(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return src.x
kept = []
def f(graph, x, k):
    %s
f_example = {"graph": g, "x": gf.zeros([4, 2]), "k": 2}
%s`
	for _, c := range []struct{ body, after, line, want string }{
		{body: "return x / len(x)", want: "len() needs a size that is known only when the library is called; use shape[0]"},
		{body: "return sum(row for row in x)", want: "iterating over a tensor needs a size"},
		{body: "return x / math.sqrt(graph.num_dst)", want: "float() or a function of math needs a number"},
		{body: "return sum(x for _ in range(k))", want: "range() or an index of a list needs a number"},
		{body: "return x * {4: 1}.get(x.shape[0], 2)", want: "a key of a dict or a set needs a number"},
		{body: "return gf.tensor([graph.num_edges])", want: "data[0] needs a number"},
		{body: "try: return x / len(x)\n    except TypeError: return x", want: "len() needs a size"},
		{body: "return x if x.sum() > 0 else -x", want: "script.py\", line 9"},
		{body: "return x * gf.ones([x.shape[0]]).sum().item()", want: "another at each call of the library"},
		{body: "return graph.resolve_csr()", want: "its rows cannot be read"},
		{body: "return x * g.in_degree().unsqueeze(1)", want: "graph_nodes cannot be left dynamic"},
		{body: "return x.T", want: "only a leading axis can be dynamic"},
		{body: "return x[::2]", want: "script.py:9: the length of a slice with a step"},
		{body: "return x[:10**7]", want: "script.py:9: this slice is empty or reaches beyond the rows"},
		{body: "return x[:, :k]", want: "a slice that depends on the arguments must be of dynamic rows"},
		{body: "return x[::k]", want: "have a step of 1 or -1"},
		{body: "return gf.zeros([x.shape[0] // 10**7])", want: "must be a sum of whole multiples"},
		{body: `return Copy()(graph=gf.Graph.dense(x.shape[0], x.shape[0]), src={"x": x})`, want: "a constant in it changes with the sizes"},
		{body: "return gf.nn.dropout(x)", want: "it draws random numbers"},
		{body: "kept.append(x); return x + kept[0]", want: "kept from another call"},
		{body: "kept.append(x); return x * len(kept)", want: "from call to call"},
		{body: "return 1", want: "the result must be a tensor, or a tuple"},
		{body: `return {"x": x}`, want: "the name x twice"},
		{body: "return x", line: "f --grad", want: "requires_grad=True"},
		{body: "return x", line: "absent", want: "script.py defines no absent"},
		{body: "return x", line: "Copy", want: "must define Copy_example"},
		{body: "return x", after: `f_example["graph"] = gf.Graph.from_coo([0, 1, 2, 3], [1, 0, 3, 2])`, want: "could be graph_nodes or graph_edges"},
		{body: "return x", after: `f_example["graph"] = gf.Graph.dense(4, 4)`, want: "must be a stored one"},
		{body: "return x", after: `f_example["k"] = [1]`, want: `f_example["k"] must be a tensor`},
		{body: "return x", after: "exit(0)", want: "script.py exits while it is imported"},
		{body: "return x", want: "could not link"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			if c.line == "" {
				c.line = "f"
			}
			// Nothing but the last gets as far as the runtime, for which the script stands.
			build := gf(t, fmt.Sprintf(script, c.body, c.after), "GF_RUNTIME=script.py build script.py "+c.line)
			output, _ := build.CombinedOutput()
			if build.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), c.want) {
				t.Errorf("%v:\n%s", build.ProcessState, output)
			}
			if left, err := os.ReadDir(build.Dir); err != nil || len(left) != 1 {
				t.Errorf("it left %v, %v", left, err)
			}
		})
	}
}
