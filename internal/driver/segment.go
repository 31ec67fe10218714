package driver

import "github.com/graphfold/graphfold/internal/expr"

// Pending work up to these sizes is one program. More is most likely a loop
// that never read a value, and is cut after each call: the pieces repeat, so
// they compile once.
const (
	maxProgramOps   = 128
	maxProgramCalls = 4
)

// A segment is the steps of one program and those of its values that outlive it.
type segment struct {
	steps   []expr.Step
	outputs []*expr.Node
}

func endsCall(step expr.Step) bool {
	return step.Call != nil && step.Node == step.Call.Results[len(step.Call.Results)-1]
}

// segments returns, in order, the programs that give the roots their values.
func segments(roots []*expr.Node) []segment {
	steps := expr.Pending(roots)
	calls := 0
	for _, step := range steps {
		if endsCall(step) {
			calls++
		}
	}
	whole := calls <= maxProgramCalls && len(steps) <= maxProgramOps

	var pieces []segment
	home := make(map[*expr.Node]int, len(steps))
	outlives := make(map[*expr.Node]bool, len(roots))
	start := 0
	for i, step := range steps {
		home[step.Node] = len(pieces)
		for _, arg := range step.Args {
			if piece, ok := home[arg]; ok && piece != len(pieces) {
				outlives[arg] = true
			}
		}
		if step.Call != nil {
			// A call is costly and its results are stored anyway, so they are kept for later reads.
			outlives[step.Node] = true
		}
		full := step.Call == nil && i+1-start >= maxProgramOps
		if i == len(steps)-1 || !whole && (full || endsCall(step)) {
			// The copy lets a finished piece be collected.
			pieces, start = append(pieces, segment{steps: append([]expr.Step(nil), steps[start:i+1]...)}), i+1
		}
	}
	for _, root := range roots {
		outlives[root] = true
	}
	for _, step := range steps {
		if piece := &pieces[home[step.Node]]; outlives[step.Node] {
			piece.outputs = append(piece.outputs, step.Node)
		}
	}
	return pieces
}

// referenceElements is the size up to which "auto" evaluates and does not compile.
const referenceElements = 4096

// isSmall reports whether the segment holds no graph and only small tensors.
func (s segment) isSmall() bool {
	for _, step := range s.steps {
		if step.Call != nil || step.Node.Shape.Elements() > referenceElements {
			return false
		}
		for _, arg := range step.Args {
			if arg.Shape.Elements() > referenceElements {
				return false
			}
		}
	}
	return true
}
