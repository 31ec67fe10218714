package spatial

import "unsafe"

// A box is the least coordinates of some points, followed by the greatest.
//
// Rounding is monotonic, so a bound on a box that follows the steps of the edge
// test holds exactly for the points inside: no margin is needed.
type box[T Float] []T

func (b box[T]) corners() (low, high []T) { return b[:len(b)/2], b[len(b)/2:] }

func triples[T Float](coordinates []T) [][3]T {
	return unsafe.Slice((*[3]T)(unsafe.Pointer(unsafe.SliceData(coordinates))), len(coordinates)/3)
}

// enclose makes b the box of one or more points.
func (b box[T]) enclose(coordinates []T) {
	low, high := b.corners()
	if len(low) == 3 {
		// A maximum costs more than the minimum of the negatives.
		x, y, z := coordinates[0], coordinates[1], coordinates[2]
		nx, ny, nz := -x, -y, -z
		points := triples(coordinates)
		for i := 1; i < len(points); i++ {
			p := &points[i]
			x, y, z = min(x, p[0]), min(y, p[1]), min(z, p[2])
			nx, ny, nz = min(nx, -p[0]), min(ny, -p[1]), min(nz, -p[2])
		}
		b[0], b[1], b[2], b[3], b[4], b[5] = x, y, z, -nx, -ny, -nz
		return
	}
	copy(low, coordinates)
	copy(high, coordinates)
	for ; len(coordinates) > 0; coordinates = coordinates[len(low):] {
		for a, value := range coordinates[:len(low)] {
			low[a], high[a] = min(low[a], value), max(high[a], value)
		}
	}
}

// widest returns the longest axis of b and its length, which may be infinite.
func (b box[T]) widest() (axis int, length T) {
	low, high := b.corners()
	for a := range low {
		if high[a]-low[a] > length {
			axis, length = a, high[a]-low[a]
		}
	}
	return axis, length
}

// distances bounds the squared distance from any centre in a box to any shifted source in b.
func (b box[T]) distances(centres box[T], shift []T) (least, most T) {
	dims := len(shift)
	for a, s := range shift {
		below, above := (b[a]-centres[dims+a])+s, -((b[dims+a] - centres[a]) + s)
		near, far := min(-below, -above, 0), min(below, above)
		least += T(near * near)
		most += T(far * far)
	}
	return least, most
}

// distanceTo returns the least squared distance from a point to any in b.
func (b box[T]) distanceTo(point []T) (least T) {
	low, high := b[:len(point)], b[len(point):][:len(point)]
	for a, value := range point {
		gap := min(value-low[a], high[a]-value, 0)
		least += T(gap * gap)
	}
	return least
}
