package llvmbuild

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func fakePrefix(t *testing.T, release string, files ...string) string {
	prefix := t.TempDir()
	number := strings.Split(release, ".")
	write(t, prefix+"/include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR "+number[0]+
		"\n#define LLVM_VERSION_MINOR "+number[1]+"\n#define LLVM_VERSION_STRING \""+release+"\"\n")
	for _, file := range files {
		write(t, filepath.Join(prefix, file), "")
	}
	return prefix
}

func output(cmd *exec.Cmd, env ...string) (string, error) {
	cmd.Env = append(os.Environ(), env...)
	text, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(text)), err
}

func sourceEnv(prefix string) (string, error) {
	script := `set -eu; . ./env.sh; . ./env.sh; echo "$CGO_CPPFLAGS|$CGO_LDFLAGS"`
	return output(exec.Command("bash", "-c", script), prefixVariable+"="+prefix, "CGO_CPPFLAGS=", "CGO_LDFLAGS=")
}

func TestFindsTools(t *testing.T) {
	llvm, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"mlir-opt", "mlir-runner", "FileCheck", "lit"} {
		if _, err := llvm.Tool(name); err != nil {
			t.Error(err)
		}
	}
	if _, err := llvm.Tool("absent"); err == nil {
		t.Error("found a tool that does not exist")
	}
}

func TestGoAndShellRefuseAlike(t *testing.T) {
	for problem, prefix := range map[string]string{
		"has no LLVM headers":   t.TempDir(),
		"has LLVM 14.0.6":       fakePrefix(t, "14.0.6", requiredFiles...),
		"lacks lib/libMLIRCAPI": fakePrefix(t, Pinned().Release, requiredFiles[:3]...),
	} {
		_, err := Check(prefix)
		if err == nil || !strings.Contains(err.Error(), problem) {
			t.Fatalf("got %v; want %q", err, problem)
		}
		if said, failed := sourceEnv(prefix); failed == nil || said != err.Error() {
			t.Errorf("env.sh said %q; want %q", said, err)
		}
	}
}

func TestAnotherPrefix(t *testing.T) {
	prefix := fakePrefix(t, Pinned().Version+".0", requiredFiles...)
	t.Setenv(prefixVariable, prefix)
	if llvm, err := Find(); err != nil || llvm.Prefix != prefix {
		t.Errorf("found %v, %v", llvm, err)
	}
	want := strings.ReplaceAll("-I@/include|-L@/lib -Wl,-rpath,@/lib", "@", prefix)
	if got, err := sourceEnv(prefix); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func versionMacros() []string {
	major, minor, _ := strings.Cut(Pinned().Version, ".")
	return []string{"-DGF_LLVM_MAJOR=" + major, "-DGF_LLVM_MINOR=" + minor}
}

func TestCgoFlagsMatchThePin(t *testing.T) {
	for file, macros := range map[string][]string{"../capi/flags.go": nil, "../capi/internal/shim/flags.go": versionMacros()} {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		paths := regexp.MustCompile(`(?:-I|-L|-rpath,)(/\S+)/(?:include|lib)\s`).FindAllStringSubmatch(string(text), -1)
		if len(paths) != 3 {
			t.Errorf("%s has %d paths; want -I, -L and -rpath", file, len(paths))
		}
		for _, path := range paths {
			if path[1] != Pinned().DebianPrefix {
				t.Errorf("%s has the prefix %s", file, path[1])
			}
		}
		if !strings.Contains(string(text), strings.Join(macros, " ")) {
			t.Errorf("%s lacks %s", file, macros)
		}
	}
}

func TestCompilerSaysWhatToInstall(t *testing.T) {
	for _, prefix := range []string{fakePrefix(t, Pinned().Release), fakePrefix(t, "14.0.6", requiredFiles...)} {
		args := append(versionMacros(), "-E", "-nostdinc", "-I"+prefix+"/include", "../capi/internal/shim/require.h")
		said, err := output(exec.Command("cc", args...))
		if err == nil || !strings.Contains(said, "MLIR "+Pinned().Version) || !strings.Contains(said, Pinned().advice()) {
			t.Errorf("the compiler said: %s", said)
		}
	}
}

func TestFromSource(t *testing.T) {
	checkout, tools := t.TempDir(), t.TempDir()
	prefix := fakePrefix(t, Pinned().Release, requiredFiles...)
	build := func() (string, error) {
		return output(exec.Command("./from-source", checkout, prefix, "-DEXTRA=1"), "PATH="+tools+":"+os.Getenv("PATH"))
	}
	if said, err := build(); err == nil || !strings.Contains(said, "llvmorg-"+Pinned().Release) {
		t.Errorf("for an empty checkout it said: %s", said)
	}

	major, minor, _ := strings.Cut(Pinned().Version, ".")
	write(t, checkout+"/cmake/Modules/LLVMVersion.cmake", "  set(LLVM_VERSION_MAJOR "+major+")\n  set(LLVM_VERSION_MINOR "+minor+")\n")
	write(t, checkout+"/llvm/utils/lit/lit.py", "")
	for _, tool := range []string{"cmake", "ninja", "python3"} {
		write(t, filepath.Join(tools, tool), "#!/bin/sh\necho \"$@\"\n")
	}
	said, err := build()
	if err != nil || !strings.Contains(said, "-DCMAKE_INSTALL_PREFIX="+prefix) || !strings.Contains(said, "-DEXTRA=1") {
		t.Errorf("%v: %s", err, said)
	}
	if _, err := (Installation{Prefix: prefix}).Tool("lit"); err != nil {
		t.Error(err)
	}
}
