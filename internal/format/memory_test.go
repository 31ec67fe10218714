package format

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/graphfold/graphfold/internal/rt"
)

// endless returns the path of a pipe that has a head, and then a row again and again.
func endless(t *testing.T, head string, row func(i int) string) string {
	r, w, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { check(t, r.Close()) })
	go func() {
		defer func() { _ = w.Close() }()
		for i, text := 0, []byte(head); ; text = text[:0] {
			for ; len(text) < bufferSize; i++ {
				text = append(text, row(i)...)
			}
			if _, err := w.Write(text); err != nil {
				return
			}
		}
	}()
	return "/proc/self/fd/" + strconv.Itoa(int(r.Fd()))
}

// Each reader runs in a process of its own, which has little memory left and would die of a refused allocation.
func TestAFileThatDoesNotFitIsAnError(t *testing.T) {
	const inChild, room = "GF_TEST_LITTLE_MEMORY", 64 << 20
	graph := func(path string) error { _, err := readDirected(path); return err }
	array := func(path string) error { _, err := loadFile(path); return err }
	table := func(path string) error { _, err := readTableFile(path); return err }
	points := func(path string) error { _, err := ReadPoints(t.Context(), path, nil); return err }
	same := func(row string) func(int) string { return func(int) string { return row } }
	for name, c := range map[string]struct {
		read func(string) error
		head string
		row  func(int) string
	}{
		"edges":   {graph, "", same("1 2 3\n")},
		"names":   {graph, "source,target\n", func(i int) string { return "a,n" + strconv.Itoa(i) + "\n" }},
		"archive": {graph, "PK\x03\x04", same("00000000")},
		"npy":     {array, rawNPY("<u4", []int{1 << 36}, uint8(0)), same("00000000")},
		"text":    {table, "a\n", same(strings.Repeat("x", 200) + "\n")},
		"mesh":    {points, "v 0 0 0\n", same("f" + strings.Repeat(" 1", 50) + "\n")},
	} {
		t.Run(name, func(t *testing.T) {
			if os.Getenv(inChild) == "" {
				child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
				child.Env = append(os.Environ(), inChild+"=1", "GOMAXPROCS=2") // The stacks of threads count too.
				if output, err := child.CombinedOutput(); err != nil {
					t.Errorf("%v\n%.2000s", err, output)
				}
				return
			}
			used := regexp.MustCompile(`VmData:\s*(\d+)`).FindSubmatch(must(os.ReadFile("/proc/self/status")))[1]
			limit := must(strconv.ParseUint(string(used), 10, 64))<<10 + room
			check(t, unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}))
			path := endless(t, c.head, c.row)
			if err := c.read(path); !errors.Is(err, rt.ErrOutOfMemory) || errors.As(err, new(*Error)) || !strings.HasPrefix(err.Error(), path) {
				t.Errorf("got %v", err)
			}
		})
	}
}
