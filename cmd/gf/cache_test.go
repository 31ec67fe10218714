package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const cachedScript = `import graphfold as gf
class Copy(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return src.x
kernel = Copy()
out = kernel(graph=gf.Graph.from_coo([0], [1]), src={"x": gf.tensor([3.0, 4.0])})
print(out.tolist(), out.execution["cache_hit"], out.execution["compile_ms"] > 0, kernel.cache_info)
`

const (
	miss = "[0.0, 3.0] False True {'hits': 0, 'misses': 1}\n"
	hit  = "[0.0, 3.0] True False {'hits': 1, 'misses': 0}\n"
)

// expect runs gf with the cache on, and wants success with output that contains one of some texts.
func expect(t *testing.T, line string, env []string, wanted ...string) {
	t.Helper()
	command := gf(t, cachedScript, line)
	command.Env = slices.Concat(command.Env, []string{"GF_CACHE=on", "GF_CACHE_DIR=", "GF_CACHE_MIB=", "XDG_CACHE_HOME=", "HOME="}, env)
	output, err := command.CombinedOutput()
	if err != nil || !slices.ContainsFunc(wanted, func(want string) bool { return strings.Contains(string(output), want) }) {
		t.Errorf("gf %s with %v: got %v and %q, want one of %q", line, env, err, output, wanted)
	}
}

func TestEightProcessesShareAnEmptyCache(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	env := []string{"GF_CACHE_DIR=" + dir}
	var processes sync.WaitGroup
	for range 8 {
		processes.Go(func() { expect(t, "run script.py", env, miss, hit) })
	}
	processes.Wait()
	expect(t, "run script.py", env, hit)
	expect(t, "run --explain script.py", env, "Copy (script.py:6)")
	expect(t, "run script.py", append(env, "GF_CACHE=off"), miss)
	expect(t, "cache", env, "program      1 entry")
	expect(t, "doctor", env, "Cache        1 entry")

	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	if len(files) != 1 || os.Truncate(files[0], 1000) != nil {
		t.Fatalf("the cache holds %v", files)
	}
	expect(t, "run script.py", env, miss)
	expect(t, "run script.py", env, hit)

	expect(t, "cache clear", env, "removed 1 entry")
	expect(t, "cache", env, "total        0 entries")
	expect(t, "run script.py", env, miss)
}

func TestAnyHomeWorks(t *testing.T) {
	writable, readOnly, file := t.TempDir(), filepath.Join(t.TempDir(), "home"), filepath.Join(t.TempDir(), "file")
	if os.Mkdir(readOnly, 0o500) != nil || os.WriteFile(file, nil, 0o600) != nil {
		t.Fatal("cannot make the homes")
	}
	for _, home := range []string{"", file, readOnly, writable} {
		expect(t, "run script.py", []string{"HOME=" + home}, miss)
	}
	expect(t, "run script.py", []string{"HOME=" + writable}, hit)
	expect(t, "cache", []string{"HOME=" + writable}, filepath.Join(writable, ".cache", "graphfold", "kernels"))
}
