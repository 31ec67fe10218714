package expr

import (
	"math"
	"slices"
	"sync"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
)

// A Stream gives each draw a seed of its own. Its draws are recorded as
// operations on that seed, so that an edge function and a replay can vary it.
type Stream struct {
	mu   sync.Mutex
	seed uint64
	used int64
	// made and seeded are the serials at those moments.
	made, seeded uint64
}

// NewStream returns the stream of a seed.
func NewStream(seed uint64) *Stream { return &Stream{seed: seed, made: serials.Add(1)} }

// Seed starts the stream anew.
func (s *Stream) Seed(seed uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seed, s.used, s.seeded = seed, 0, serials.Add(1)
}

func (s *Stream) seededSince(serial uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seeded > serial
}

// Next returns the next seed.
func (s *Stream) Next() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used++
	return RandomBits(s.seed, s.used)
}

func (s *Stream) nextNode() (*Node, error) {
	seed, err := Int(int64(s.Next())).Scalar(gftensor.Int64)
	if err == nil {
		seed.stream, seed.drawn = s, true
	}
	return seed, err
}

// A drawing is the seed and the counters of one tensor of draws.
type drawing struct {
	chain
	seed, counter *Node
}

func (s *Stream) start(t Type, err error) *drawing {
	d := &drawing{chain: chain{err}}
	d.keep(nil, CheckType(t))
	d.seed = d.then(s.nextNode)
	d.counter = d.then(func() (*Node, error) { return counters(t.Shape) })
	return d
}

// counters numbers the elements of a shape, a row at a time so that it fuses with what reads rows.
func counters(shape Shape) (*Node, error) {
	if len(shape) == 0 {
		return constant(Type{DType: gftensor.Int64}, gftensor.Whole(0)), nil
	}
	if len(shape) == 1 {
		return Iota(shape[0])
	}
	var c chain
	column := make(Shape, len(shape))
	for axis := range column {
		column[axis] = 1
	}
	column[0] = shape[0]
	width := shape[1:].Elements()
	rows, within := c.reshape(c.keep(Iota(shape[0])), column), c.reshape(c.keep(Iota(width)), shape[1:])
	return c.result(c.apply(gftensor.Add, c.apply(gftensor.Mul, rows, Int(width)), within))
}

func (d *drawing) draw(counter *Node, dtype DType) *Node {
	return d.then(func() (*Node, error) { return record(gftensor.Random, gftensor.Params{DType: dtype}, d.seed, counter) })
}

// finish marks a tensor that is dearer to draw than to read.
func (d *drawing) finish(n *Node, dtype DType) (*Node, error) {
	if n = d.convert(n, dtype); d.err == nil {
		n.drawnOnce = true
	}
	return d.result(n)
}

// DrawnOnce reports whether the node is a tensor of draws that should be stored, and not drawn again by each reader.
func (n *Node) DrawnOnce() bool { return n.drawnOnce }

// Uniform draws from [0, 1).
func (s *Stream) Uniform(t Type) (*Node, error) {
	d := s.start(t, needsFloat("rand", t))
	n := d.draw(d.counter, t.DType.Computed())
	if gftensor.Halves.Has(t.DType) { // Rounding to the nearest could give 1.
		steps := Int(1 << precisions[t.DType])
		n = d.apply(gftensor.Div, d.apply(gftensor.Floor, d.apply(gftensor.Mul, n, steps)), steps)
	}
	return d.finish(n, t.DType)
}

// Normal draws from the standard normal distribution.
func (s *Stream) Normal(t Type) (*Node, error) {
	d := s.start(t, needsFloat("randn", t))
	even := d.apply(gftensor.Add, d.counter, d.counter)
	size, turn := d.draw(even, gftensor.Float64), d.draw(d.apply(gftensor.Add, even, Int(1)), gftensor.Float64)
	radius := d.apply(gftensor.Sqrt, d.apply(gftensor.Mul, d.apply(gftensor.Log, d.apply(gftensor.Sub, Int(1), size)), Int(-2)))
	return d.finish(d.apply(gftensor.Mul, radius, d.apply(gftensor.Cos, d.apply(gftensor.Mul, turn, Float(2*math.Pi)))), t.DType)
}

// UniformInt draws whole numbers from [low, high).
func (s *Stream) UniformInt(t Type, low, high int64) (*Node, error) {
	d := s.start(t, checkRange(t, low, high))
	if high-low < 0 {
		d.keep(nil, fault.Value("randint without a seed takes a range of less than 2^63 numbers"))
	}
	return d.finish(d.apply(gftensor.Add, d.apply(gftensor.Mod, d.draw(d.counter, gftensor.Int64), Int(high-low)), Int(low)), t.DType)
}

// Bernoulli draws bools that hold with probability p. They are cheap, so each reader draws them again.
func (s *Stream) Bernoulli(shape Shape, p float64) (*Node, error) {
	d := s.start(Type{Shape: shape, DType: gftensor.Bool}, nil)
	if !(p >= 0 && p <= 1) {
		d.keep(nil, fault.Value("the probability is %v; it must be from 0 to 1", p))
	}
	return d.result(d.apply(gftensor.Less, d.draw(d.counter, gftensor.Float32), Float(p)))
}

// drawnAt returns the results of a function with the draws that it made since a
// serial recorded again, on seeds that depend on the position of its edge or node.
func drawnAt(position *Node, since uint64, results []*Node) ([]*Node, error) {
	if !slices.ContainsFunc(results, func(n *Node) bool { return n.drawn }) {
		return slices.Clone(results), nil
	}
	var c chain
	varied := map[*Node]*Node{}
	lookUp := func(nodes []*Node) []*Node {
		for _, n := range nodes {
			if n.stream == nil || n.serial < since || varied[n] != nil {
				continue
			}
			if position == nil {
				c.keep(nil, fault.Value("a reducer cannot draw random numbers; do that in the edge or node function"))
			}
			varied[n] = c.then(func() (*Node, error) {
				return record(gftensor.Random, gftensor.Params{DType: gftensor.Int64}, n, position)
			})
		}
		return substituted(nodes, varied)
	}
	for _, step := range collect(results, func(n *Node) *Def {
		if n.drawn && n.serial > since {
			return n.State().Def
		}
		return nil
	}) {
		args := lookUp(step.Args)
		if varied[step.Node] = c.then(func() (*Node, error) { return recordAsIs(step.Op, step.Params, args) }); c.err != nil {
			return nil, c.err
		}
		varied[step.Node].site.Store(step.Node.Site())
	}
	return substituted(results, varied), nil
}
