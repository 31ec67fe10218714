package spatial

// A searcher finds the nearest neighbours of one leaf after another, on one goroutine.
type searcher[T Float] struct {
	*nearest[T]
	batch span // the eligible sources
	best  shortlist[T]
	tile  [leafSize]shortlist[T]
	// budget is how many more sources the search of a tree may try.
	budget int

	balls[T]
	margin T // the squared radius of a ball, over the expected distance of the last neighbour
}

// searchAll is brute force. A tile of sources stays in the cache for all the destinations.
func (s *searcher[T]) searchAll(leaf span) {
	const tileCoordinates = 4096
	lists, step := s.tile[:leaf.size()], 4*(tileCoordinates/4/s.sources.dims+1)
	for i := range lists {
		lists[i] = lists[i].reset(s.wanted())
	}
	for begin := s.batch.begin; begin < s.batch.end; begin += step {
		for i, list := range lists {
			list.offer(&s.sources.cloud, span{begin, min(begin+step, s.batch.end)}, s.destinations.point(leaf.begin+i))
		}
	}
	for i, list := range lists {
		list.sort()
		s.write(leaf.begin+i, list)
	}
}

// searchTreeOrAll uses the tree while it rules out half the sources. In many
// dimensions it does so only for clustered or flat data.
func (s *searcher[T]) searchTreeOrAll(leaf span) {
	for ; leaf.begin < leaf.end; leaf.begin++ {
		if !s.searchTree(leaf.begin, s.batch.size()/2) {
			s.searchAll(leaf)
			return
		}
	}
}

// searchTree answers for one destination, unless that means trying more sources than the budget.
func (s *searcher[T]) searchTree(position, budget int) bool {
	s.best, s.budget = s.best.reset(s.wanted()), budget
	if s.descend(nodeAt(s.batch.begin), s.destinations.point(position)); s.budget < 0 {
		return false
	}
	s.best.sort()
	s.write(position, s.best)
	return true
}

// descend ranks a node as its best conceivable neighbour. The id in that rank
// prunes among ties, such as duplicates and all that a far outlier sees.
func (s *searcher[T]) descend(n int, centre []T) {
	c := &s.sources.cloud
	near := int(c.nodes[n].children)
	if near == 0 {
		s.budget -= c.nodes[n].span().size()
		s.best.offer(c, c.nodes[n].span(), centre)
		return
	}
	far := near + 1
	nearRank := neighbour[T]{c.box(near).distanceTo(centre), c.nodes[near].leastID}
	farRank := neighbour[T]{c.box(far).distanceTo(centre), c.nodes[far].leastID}
	if farRank.before(nearRank) {
		near, far, nearRank, farRank = far, near, farRank, nearRank
	}
	if nearRank.before(s.best[0]) {
		s.descend(near, centre)
	}
	if s.budget >= 0 && farRank.before(s.best[0]) {
		s.descend(far, centre)
	}
}
