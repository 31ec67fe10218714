package main

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
)

func TestReportOfARealRun(t *testing.T) {
	for _, c := range []struct {
		run            string
		noSkips, fails bool
		want           string
	}{
		{"Passes|Skips", false, false, "skipped: this needs a teapot\n    test/report/testdata/sample TestSkips\n1 passed, 0 failed, 1 skipped\n"},
		{"Passes|Skips", true, true, "skipped: this needs a teapot"},
		{"Passes|Fails", false, true, "got 1, want 2"},
		{"Passes|Exits", false, true, "last words"},
		{"Absent", false, true, "0 passed"},
	} {
		events, _ := exec.CommandContext(t.Context(), "go", "test", "-json", "-run", c.run, "./testdata/sample").Output()
		var out strings.Builder
		if err := report(bytes.NewReader(events), &out, c.noSkips); (err != nil) != c.fails || !strings.Contains(out.String(), c.want) || strings.Contains(out.String(), "chatter") {
			t.Errorf("%s: got %v and\n%s", c.run, err, &out)
		}
	}
}
