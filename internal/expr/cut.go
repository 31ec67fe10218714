package expr

import "hash/fnv"

// PieceOps is the most steps that Cut puts in a piece, but for the results of one call or gradient.
const PieceOps = 128

// lookBack is how many steps before a place decide how well it suits a cut.
const lookBack = 8

// Cut divides the steps of a long loop into pieces that repeat, so that few
// programs are compiled. It cuts after each call or gradient. Between those it
// goes by the operations around a place, and not by a count, which would drift through the loop's body.
func Cut(steps []Step) (pieces [][]Step) {
	for len(steps) > 0 {
		length := firstPiece(steps)
		pieces, steps = append(pieces, steps[:length:length]), steps[length:]
	}
	return pieces
}

func firstPiece(steps []Step) int {
	for i, step := range steps {
		if i == len(steps)-1 || step.Op == nil && step.Ends() {
			return i + 1
		}
		if step.Op != nil && i == PieceOps {
			break
		}
	}
	best, bestScore := 0, uint64(0)
	for length := 1; length <= PieceOps; length++ {
		// Where a value is stored anyway, the forward and backward pieces stay in step.
		n := steps[length-1].Node
		stored := n.seam.Load() || n.State().Data != nil
		if !stored && length <= PieceOps/2 {
			continue
		}
		score := uint64(fingerprint(steps[max(length-lookBack, 0):length]))
		if stored {
			score |= 1 << 32
		}
		if score >= bestScore {
			best, bestScore = length, score
		}
	}
	return best
}

func fingerprint(steps []Step) uint32 {
	var text []byte
	for _, step := range steps {
		text = append(text, step.Op.Name...)
	}
	hash := fnv.New32a()
	_, _ = hash.Write(text) // A hash cannot fail.
	return hash.Sum32()
}
