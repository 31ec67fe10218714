// Package spatial finds neighbours among points: the candidates of a radius
// graph, which compiled code filters, and the exact k nearest.
//
// Every path uses one test, in the positions' type T and with no fused
// multiply-add:
//
//	d[a] = (source[a] - centre[a]) + shift[a]   // no shift without cells
//	s    = ((d[0]*d[0] + d[1]*d[1]) + d[2]*d[2]) + ...
//	edge = s <= SquaredCutoff
//
// No result depends on the number of threads. Bad input is an *InputError.
package spatial
