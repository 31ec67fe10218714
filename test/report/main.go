// Command report reads the output of `go test -json`. It prints what plain `go test` would, and then
// what was skipped and why. It exits with 1 if anything failed or, with -no-skips, was skipped.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

func main() {
	noSkips := flag.Bool("no-skips", false, "fail if a test was skipped")
	flag.Parse()
	if err := report(os.Stdin, os.Stdout, *noSkips); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// An event is one of those that `go doc test2json` describes.
type event struct{ Action, Package, Test, Output string }

type summary struct {
	// running has the output of each test that has not ended, by its package and its name.
	running map[string]map[string]string
	// skipped has the tests that gave each reason.
	skipped        map[string][]string
	passed, failed int
}

func report(in io.Reader, out io.Writer, noSkips bool) error {
	s := summary{running: map[string]map[string]string{}, skipped: map[string][]string{}}
	for events := json.NewDecoder(bufio.NewReader(in)); ; {
		var e event
		if err := events.Decode(&e); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		if _, err := io.WriteString(out, s.take(e)); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(out, s.String()); err != nil {
		return err
	} else if s.failed > 0 || s.passed == 0 {
		return errors.New("the Go tests failed")
	} else if noSkips && len(s.skipped) > 0 {
		return errors.New("no test may be skipped in this run")
	}
	return nil
}

// take returns what to show of an event.
func (s *summary) take(e event) (shown string) {
	if s.running[e.Package] == nil {
		s.running[e.Package] = map[string]string{}
	}
	tests := s.running[e.Package]
	switch e.Action {
	case "build-output":
		return e.Output
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") && e.Output != "PASS\n" && !strings.HasSuffix(e.Output, "[no test files]\n") {
			tests[e.Test] += e.Output
		}
		return ""
	case "pass":
		if e.Test == "" {
			shown = tests[""]
		} else {
			s.passed++
		}
	case "skip":
		if e.Test != "" {
			reason := reasonIn(tests[e.Test])
			s.skipped[reason] = append(s.skipped[reason], strings.TrimPrefix(e.Package, "github.com/graphfold/graphfold/")+" "+e.Test)
		}
	case "fail":
		if s.failed++; e.Test == "" {
			// A panic or a timeout leaves tests that never end.
			for _, test := range slices.Backward(slices.Sorted(maps.Keys(tests))) {
				shown += tests[test]
			}
		} else {
			shown = tests[e.Test]
		}
	default:
		return ""
	}
	delete(tests, e.Test)
	return shown
}

var logged = regexp.MustCompile(`(?m)^ +\S+\.go:\d+: (.*)$`)

func reasonIn(output string) string {
	if all := logged.FindAllStringSubmatch(output, -1); all != nil {
		return all[len(all)-1][1]
	}
	return "no reason was given"
}

func (s *summary) String() string {
	const named = 3
	text, count := "", 0
	for _, reason := range slices.Sorted(maps.Keys(s.skipped)) {
		tests := s.skipped[reason]
		text += fmt.Sprintf("skipped: %s\n    %s", reason, strings.Join(tests[:min(len(tests), named)], ", "))
		if count += len(tests); len(tests) > named {
			text += fmt.Sprintf(", and %d more", len(tests)-named)
		}
		text += "\n"
	}
	return text + fmt.Sprintf("%d passed, %d failed, %d skipped\n", s.passed, s.failed, count)
}
