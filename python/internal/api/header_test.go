package api

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBinding(t *testing.T) {
	const plain, spread = `f(a: dict[str, int], b: str = "x", *, c: float = 0.5) -> None`, "f(*rest: int, c: bool = True) -> None"
	for _, c := range []struct {
		header   string
		args     []Value
		keywords []Keyword
		want     []Value
		refusal  string
	}{
		{header: plain, args: []Value{nil}, want: []Value{nil, "x", 0.5}},
		{header: plain, keywords: []Keyword{{"c", "C"}, {"a", "A"}}, want: []Value{"A", "x", "C"}},
		{header: spread, args: []Value{"A", "B"}, want: []Value{Tuple{"A", "B"}, true}},
		{header: plain, refusal: "missing the argument 'a'"},
		{header: plain, args: []Value{"A", "B", "C"}, refusal: "at most 2 positional"},
		{header: plain, args: []Value{"A"}, keywords: []Keyword{{"a", "A"}}, refusal: "multiple values"},
		{header: spread, keywords: []Keyword{{"rest", "A"}}, refusal: "unexpected keyword"},
	} {
		var got []Value
		h := parseHeader(c.header)
		err := attempt(func() { got = h.bind(c.args, c.keywords) })
		if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) || !cmp.Equal(c.want, got) {
			t.Errorf("%s with %v, %v: got %v, %v", c.header, c.args, c.keywords, got, err)
		}
	}
}
