package tune

import "github.com/graphfold/graphfold/dialect/gfkernel"

// A move makes a candidate from the best so far, which leads to the whole schedule. It may be out of range or illegal.
type move func(best gfkernel.Forced, whole gfkernel.Schedule) gfkernel.Forced

// moves has a round for each field. Block is left alone, since it trades accuracy for speed.
var moves = [][]move{
	each(func(f *gfkernel.Forced, _ gfkernel.Schedule, axis gfkernel.Axis) { f.Axis = axis }, gfkernel.Features, gfkernel.Edges, gfkernel.Rows),
	each(func(f *gfkernel.Forced, s gfkernel.Schedule, quarters int64) { f.Lanes = s.Lanes * quarters / 4 }, 1, 2, 8, 16),
	each(func(f *gfkernel.Forced, s gfkernel.Schedule, quarters int64) {
		if s.Axis == gfkernel.Features {
			f.Unroll = s.Unroll * quarters / 4
		}
	}, 1, 8),
	each(func(f *gfkernel.Forced, s gfkernel.Schedule, tile int64) {
		if s.Tile > 0 {
			f.Tile = tile
		}
	}, gfkernel.Off, 16, 32, 128),
	each(func(f *gfkernel.Forced, s gfkernel.Schedule, edges int64) {
		if s.Axis == gfkernel.Features {
			f.Prefetch = edges
		}
	}, gfkernel.Off, 4, 16, 64),
	each(func(f *gfkernel.Forced, _ gfkernel.Schedule, bytes int64) { f.Stream = bytes }, gfkernel.Off),
	each(func(f *gfkernel.Forced, s gfkernel.Schedule, quarters int64) { f.Work = s.Work * quarters / 4 }, 1, 16),
}

// each returns a move for each of some values of a change.
func each[T any](change func(*gfkernel.Forced, gfkernel.Schedule, T), values ...T) (round []move) {
	for _, value := range values {
		round = append(round, func(best gfkernel.Forced, whole gfkernel.Schedule) gfkernel.Forced {
			change(&best, whole, value)
			return best
		})
	}
	return round
}
