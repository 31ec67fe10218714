package spatial

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shapes give coordinate a of point i.
var shapes = map[string]func(r *rand.Rand, i, a int) float64{
	"uniform":    func(r *rand.Rand, _, _ int) float64 { return r.Float64() },
	"lattice":    func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(11)) / 10 },
	"duplicates": func(r *rand.Rand, i, _ int) float64 { return float64(i%3) / 4 },
	"clusters":   func(r *rand.Rand, i, a int) float64 { return float64(i%5*(a+1)%7)/4 + r.NormFloat64()/50 },
	"offset":     func(r *rand.Rand, _, _ int) float64 { return 1e5 + r.Float64() },
	"flat":       func(r *rand.Rand, _, a int) float64 { return float64(a%2) * r.Float64() },
	"underflow":  func(r *rand.Rand, _, _ int) float64 { return r.Float64() * 1e-22 },
	"scales":     func(r *rand.Rand, i, _ int) float64 { return r.NormFloat64() * math.Pow(4, float64(i%12-8)) },
	"outliers": func(r *rand.Rand, i, _ int) float64 {
		if i%41 == 7 {
			return r.NormFloat64() * 1e30
		}
		return r.Float64()
	},
}

func shapeNames() []string { return slices.Sorted(maps.Keys(shapes)) }

func shaped[T Float](r *rand.Rand, name string, n, dims int) []T {
	coordinates, shape := make([]T, n*dims), shapes[name]
	for i := range coordinates {
		coordinates[i] = T(shape(r, i/dims, i%dims))
	}
	return coordinates
}

func pick[E any](r *rand.Rand, choices ...E) E { return choices[r.IntN(len(choices))] }

// randomQuery draws points of the named shapes, with or without labels and other sources.
func randomQuery[T Float](r *rand.Rand, names []string, dims, most int) Query[T] {
	labels := pick(r, 0, 0, 1, 3)
	draw := func(name string) Points[T] {
		n := pick(r, r.IntN(4), r.IntN(most), r.IntN(most), most)
		p := Points[T]{Coordinates: shaped[T](r, name, n, dims)}
		if labels > 0 {
			p.Labels = make([]int64, n)
			for i := range p.Labels {
				p.Labels[i] = int64(r.IntN(labels))
			}
			if r.IntN(3) == 0 {
				slices.Sort(p.Labels)
			}
		}
		return p
	}
	name := pick(r, names...)
	q := Query[T]{Dimensions: dims, Destinations: draw(name), ExcludeSelf: r.IntN(3) > 0, Threads: r.IntN(4)}
	if r.IntN(3) == 0 {
		sources := draw(pick(r, name, pick(r, names...)))
		q.Sources = &sources
	}
	return q
}

func (q *Query[T]) sourcePoints() Points[T] {
	if q.Sources != nil {
		return *q.Sources
	}
	return q.Destinations
}

func (p Points[T]) label(i int) int64 {
	if p.Labels == nil {
		return 0
	}
	return p.Labels[i]
}

// squaredDistance is the edge test, written plainly. The shift may be nil.
func squaredDistance[T Float](source, centre, shift []T) (sum T) {
	for a := range centre {
		d := source[a] - centre[a]
		if shift != nil {
			d += shift[a]
		}
		sum += T(d * d)
	}
	return sum
}
