package program

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/expr"
	"github.com/graphfold/graphfold/internal/relation"
)

// needs is what the gradients in a program ask of the rest of it.
type needs struct {
	// reversed holds the graphs whose transposes a gradient needs.
	reversed map[relation.Graph]bool
	// storesPerEdge holds the calls whose gradients keep values for each edge.
	storesPerEdge map[*expr.Call]bool
	// recomputed holds the nodes whose values must not be read from an earlier program.
	recomputed map[*expr.Node]bool
	// differentiated holds the operations that a gradient flows through.
	differentiated map[*expr.Def]bool

	throughSources []*expr.Call
	surveyed       map[*expr.Grad]bool
}

func (a *abstractor) survey(steps []expr.Step) {
	if !slices.ContainsFunc(steps, func(step expr.Step) bool { return step.Grad != nil || step.Compound != nil }) {
		return
	}
	a.needs = needs{
		reversed: map[relation.Graph]bool{}, storesPerEdge: map[*expr.Call]bool{}, recomputed: map[*expr.Node]bool{},
		differentiated: map[*expr.Def]bool{}, surveyed: map[*expr.Grad]bool{},
	}
	a.surveyUnder(nil, steps)
	for _, c := range a.throughSources {
		a.reversed[a.graphOf(c)] = true
	}
}

// multipliesSources reports whether a call has a parameter's product with values of its sources,
// whose gradient costs less once a source, over the transposed graph, than once an edge.
func multipliesSources(c *expr.Call) bool {
	const leastWidth = 16
	wide := slices.ContainsFunc(c.Src, func(f expr.Field) bool { return f.Row().Shape.Elements() >= leastWidth })
	return wide && slices.ContainsFunc(c.Message.Steps, func(step expr.Step) bool { return step.Op == gftensor.Matmul && step.Args[1].Tracked() })
}

// surveyUnder visits steps that a gradient flows through or, if that is nil, only looks for gradients.
func (a *abstractor) surveyUnder(g *expr.Grad, steps []expr.Step) {
	for _, step := range steps {
		if g != nil {
			a.recomputed[step.Node], a.differentiated[step.Def] = g.Checkpoint == gftensor.Recompute, true
		}
		switch c := step.Call; {
		case !step.Begins():
		case step.Grad != nil && !a.surveyed[step.Grad]:
			a.surveyed[step.Grad] = true
			a.surveyUnder(step.Grad, step.Grad.Steps)
		case step.Compound != nil && (g != nil || step.Compound.Kind != expr.Root):
			for _, body := range step.Compound.Bodies {
				a.surveyUnder(g, body.Steps)
			}
		case g == nil:
		case c != nil:
			a.storesPerEdge[c] = a.storesPerEdge[c] || g.Checkpoint == gftensor.Save || c.Algebra != nil && c.Algebra.DerivesByScan()
			if slices.ContainsFunc(c.Src, expr.Field.Tracked) || multipliesSources(c) {
				a.throughSources = append(a.throughSources, c)
			}
		case step.Op == gftensor.Gather || step.Op == gftensor.SegmentSum:
			if graph := a.indexGraph(step); a.err == nil {
				a.reversed[graph] = true
			}
		}
	}
}
