package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/graphfold/graphfold/internal/version"
)

// asCommand makes the test binary act as gf.
const asCommand = "GF_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

const kernelScript = `import graphfold as gf
class Copy(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return src.x
out = Copy()(graph=gf.Graph.from_coo([0], [1]), src={"x": gf.tensor([3.0, 4.0])})
print(out.tolist(), out.execution["backend"])
`

// gf prepares a command in a new folder that holds script.py. Leading words such as GF_THREADS=2 set variables.
func gf(t *testing.T, script, line string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	args, env := strings.Fields(line), append(os.Environ(), asCommand+"=1", "GF_BACKEND=", "GF_DEVICE=", "GF_THREADS=")
	for len(args) > 0 && strings.HasPrefix(args[0], "GF_") {
		args, env = args[1:], append(env, args[0])
	}
	command := exec.CommandContext(t.Context(), self, args...)
	command.Dir, command.Env = t.TempDir(), env
	if err := os.WriteFile(filepath.Join(command.Dir, "script.py"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	return command
}

func TestStatusAndOutput(t *testing.T) {
	for _, c := range []struct {
		line, script string
		status       int
		// An empty stdout or stderr must be just that; any other must be contained.
		stdout, stderr string
	}{
		{"--version", "", 0, "gf " + version.Number + "\n", ""},
		{"version", "", 0, "\nLLVM 22.1.", ""},
		{"--help", "", 0, "doctor", ""},
		{"info script.py", "1 2\n2 3\n", 0, "edges           2\n", ""},
		{"info script.py", "source,target\n1,2\n2,\n", 1, "", "script.py:3: "},
		{"info absent.csv", "", 1, "", "absent.csv"},
		{"info /dev/null", "", 1, "", "--as"},
		{"info --as picture script.py", "", 2, "", "arrays, graph, points, table"},
		{"help run", "", 0, "Examples:\n  gf run", ""},
		{"completion bash", "", 0, "__start_gf", ""},
		{"completion tcsh", "", 2, "", "tcsh"},
		{"__complete run --device e", "", 0, "emulated\n", "NoFileComp"},
		{"__complete run s", "", 0, "py\n", "FilterFileExt"},
		{"doctor", "", 0, "correct on cpu-llvm", ""},
		{"GF_THREADS=many doctor", "", 1, "FAILED: GF_THREADS", ""},
		{"run --device cpu --threads 2 script.py", kernelScript, 0, "[0.0, 3.0] cpu-llvm\n", ""},
		{"GF_TRITON_PYTHON=absent run --device emulated script.py", kernelScript, 0, "[0.0, 3.0] emulated\n", ""},
		{"GF_DEVICE=emulated run --tf32 --explain script.py", kernelScript, 0, "[0.0, 3.0] emulated\n", "TF32 products"},
		{"GF_DEVICE=emulated run --device cpu script.py", kernelScript, 0, "[0.0, 3.0] cpu-llvm\n", ""},
		{"GF_BACKEND=reference run --device emulated script.py", kernelScript, 0, "[0.0, 3.0] reference\n", ""},
		{"GF_BACKEND=reference run script.py", kernelScript, 0, "[0.0, 3.0] reference\n", ""},
		{"run --explain script.py", kernelScript, 0, "cpu-llvm", "Copy (script.py:5)"},
		{"run script.py --threads -h a", "import sys\nprint(sys.argv)", 0, "['script.py', '--threads', '-h', 'a']\n", ""},
		{"run script.py", "import sys\nsys.exit(7)", 7, "", ""},
		{"run script.py", "\n1 / 0", 1, "", `"script.py", line 2`},
		{"run absent.py", "", 1, "", "absent.py"},
		{"GF_CUDA_DRIVER=absent.so run --device cuda script.py", "print(1)", 1, "", "with no GPU, the device emulated"},
		{"GF_DEVICE=tpu run script.py", "print(1)", 1, "", "cpu, cuda or emulated"},
		{"GF_EMULATED_ARCH=gfx942 run --device emulated --explain script.py", kernelScript, 0, "[0.0, 3.0] emulated\n", "gfx942"},
		{"GF_EMULATED_ARCH=sm_1 run --device emulated script.py", "print(1)", 1, "", `GF_EMULATED_ARCH is "sm_1"; it must be one of gfx942`},
		{"GF_TF32=yes run script.py", "print(1)", 1, "", "GF_TF32"},
		{"run --dump script.py script.py", "print(1)", 1, "", "--dump"},
		{"GF_BACKEND=fast run script.py", "print(1)", 1, "", "GF_BACKEND"},
		{"GF_CACHE=never run script.py", "print(1)", 1, "", "on or off"},
		{"GF_CACHE_MIB=0 cache", "", 1, "", "GF_CACHE_MIB"},
		{"convert script.py out --undirected --dtype float64 --memory 1.5M --spill-dir .", "7 9\n", 0, "out: Graph(num_src=2, num_dst=2, num_edges=2)\n", ""},
		{"convert script.py out", "7 9\n1 2\n3\n", 1, "", "gf: script.py:3: "},
		{"convert script.py script.py", "7 9\n", 1, "", "gf: script.py: it exists and is not a store"},
		{"convert absent.txt out", "", 1, "", "absent.txt"},
		{"convert script.py out --spill-dir absent", "7 9\n", 1, "", "--spill-dir"},
		{"convert script.py out --memory 512", "7 9\n", 1, "", "1MiB would do"},
		{"convert script.py out --memory lots", "", 2, "", `gf: --memory: "lots" is not a size`},
		{"convert script.py out --dtype int32", "", 2, "", "float32 or float64"},
		{"convert script.py", "", 2, "", "name the graph file"},
		{"cache purge", "", 2, "", `unknown command "purge"`},
		{"", "", 2, "", "name a command"},
		{"rnu", "", 2, "", `unknown command "rnu"`},
		{"help rnu", "", 2, "", `unknown command "rnu"`},
		{"run", "", 2, "", "name the script"},
		{"run --fast script.py", "", 2, "", "unknown flag"},
		{"run --threads 0 script.py", "", 2, "", "at least 1"},
		{"run --device tpu script.py", "", 2, "", "cpu, cuda or emulated"},
	} {
		var stdout, stderr strings.Builder
		command := gf(t, c.script, c.line)
		command.Stdout, command.Stderr = &stdout, &stderr
		err := command.Run()
		matches := func(got, want string) bool { return strings.Contains(got, want) && (want != "" || got == "") }
		if command.ProcessState.ExitCode() != c.status || !matches(stdout.String(), c.stdout) || !matches(stderr.String(), c.stderr) {
			t.Errorf("gf %s: want status %d, got %v\nstdout: %s\nstderr: %s", c.line, c.status, err, &stdout, &stderr)
		}
	}
}

func TestDumpWritesEachStage(t *testing.T) {
	command := gf(t, kernelScript, "run --dump out/ir script.py")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, ending := range []string{"domain.mlir", "iter.mlir", "kernel.mlir", "ll"} {
		if info, err := os.Stat(filepath.Join(command.Dir, "out/ir/000-Copy."+ending)); err != nil || info.Size() == 0 {
			t.Errorf("the .%s file is missing or empty: %v", ending, err)
		}
	}
}

func TestInterrupt(t *testing.T) {
	for name, loop := range map[string]string{
		"Python":  "while True: pass",
		"kernels": "while True: (gf.arange(1 << 22) * 0.5).sin().sum().item()",
		"ignored": "while True:\n try:\n  while True: pass\n except KeyboardInterrupt: pass",
	} {
		t.Run(name, func(t *testing.T) {
			command := gf(t, "import graphfold as gf\nprint('ready')\n"+loop+"\n", "run script.py")
			stdout, err := command.StdoutPipe()
			if err == nil {
				err = command.Start()
			}
			if err == nil {
				_, err = bufio.NewReader(stdout).ReadString('\n')
			}
			if err == nil {
				err = command.Process.Signal(os.Interrupt)
			}
			if err != nil {
				t.Fatal(err)
			}
			defer time.AfterFunc(10*time.Second, func() { _ = command.Process.Kill() }).Stop()
			if err := command.Wait(); command.ProcessState.ExitCode() != 130 {
				t.Errorf("got %v, want status 130", err)
			}
		})
	}
}
