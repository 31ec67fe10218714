package task

import (
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass/internal/edit"
)

func spaceOf(instance mlir.Value) string {
	_, space := gfstorage.Describe(instance.Type())
	return space
}

func (p *planner) spaceOfService(request mlir.Operation) string {
	if slices.Contains(p.servicesInSpace, request.Attr("service").Str()) {
		return p.space
	}
	return gfstorage.Host
}

// needs notes the spaces in which a buffer and its views are read.
func (p *planner) needs(buffer mlir.Value, spaces map[string]bool) {
	for _, user := range buffer.Users() {
		switch {
		case user.Is("memref.reinterpret_cast"):
			p.needs(user.Result(0), spaces)
		case user.Is("memref.load"):
			spaces[gfstorage.Host] = true
		case gf.Query.Is(user) || gf.Require.Is(user):
			spaces[p.spaceOfService(user)] = true
		case !user.Is("memref.dim") && !user.Is("func.return"):
			spaces[p.space] = true
		}
	}
}

// spaceOfArgument keeps off a device what only the host reads.
func (p *planner) spaceOfArgument(arg mlir.Value) string {
	spaces := map[string]bool{}
	if p.needs(arg, spaces); p.space == gfstorage.Device && spaces[gfstorage.Host] && !spaces[p.space] {
		return gfstorage.Host
	}
	return p.space
}

// in returns the instance of a buffer in a space, and the copy of any other value. A transfer goes
// in the buffer's own block, as late as it can, since the host queues nothing while it waits for one.
func (p *planner) in(buffer mlir.Value, space string) mlir.Value {
	home := p.lowered[buffer]
	if !buffer.Type().IsMemRef() || spaceOf(home) == space {
		return home
	}
	if twin, ok := p.twins[buffer]; ok {
		return twin
	}
	s := p.scopes[buffer.Block()]
	b, ctx := s.b.Builder, buffer.Context()
	if !s.loop.IsNil() {
		b = b.Before(s.loop)
	}
	twin, after := instanceLike(b, home, space), p.written(home)
	transfer := gfstorage.Transfer.Create(b, mlir.Groups{"from": {home}, "to": {twin}, "after": after}, anEvent(ctx), nil)
	p.queued(s, transfer.Result(0), after, []mlir.Value{home}, []mlir.Value{twin})
	p.twins[buffer] = twin
	return twin
}

// instanceLike makes room in a space for a copy of an instance.
func instanceLike(b mlir.Builder, home mlir.Value, space string) mlir.Value {
	var rows []mlir.Value
	if isDynamic(home) {
		rows = gfstorage.Rows.Create(b, mlir.Groups{"instance": {home}}, []mlir.Type{b.Context().Index()}, nil).Results()
	}
	buffer, _ := gfstorage.Describe(home.Type())
	return gfstorage.Instance.Create(b, mlir.Groups{"rows": rows}, []mlir.Type{gfstorage.In(buffer, space)}, nil).Result(0)
}

func (p *planner) each(values []mlir.Value, space string) []mlir.Value {
	placed := make([]mlir.Value, len(values))
	for i, v := range values {
		placed[i] = p.in(v, space)
	}
	return placed
}

// lastUses returns, for each op of a block, the buffers of the block that it or an op in it is the last to use.
func lastUses(block mlir.Block) map[mlir.Operation][]mlir.Value {
	dying, seen := map[mlir.Operation][]mlir.Value{}, map[mlir.Value]bool{}
	for _, op := range slices.Backward(block.Operations()) {
		for _, v := range edit.Reads(op) {
			if v.Type().IsMemRef() && v.Block() == block && !seen[v] {
				seen[v], dying[op] = true, append(dying[op], v)
			}
		}
	}
	return dying
}

// releaseTwins ends the transferred copies of the buffers that an op is the last to use, unless it takes them over.
func (p *planner) releaseTwins(s *scope, op mlir.Operation, buffers []mlir.Value) {
	takes := edit.IsLoop(op) || gf.Push.Is(op) || op.Is("scf.yield") || op.Is("scf.condition")
	for _, buffer := range buffers {
		twin, ok := p.twins[buffer]
		if ok && (!takes || spaceOf(twin) == gfstorage.Host || !slices.Contains(op.Operands(), buffer)) {
			p.release(s, twin)
		}
	}
}

func (p *planner) release(s *scope, instance mlir.Value) {
	gfstorage.Release.Create(s.b.Builder, mlir.Groups{"instance": {instance}, "after": p.idle(s, instance)}, nil, nil)
}
