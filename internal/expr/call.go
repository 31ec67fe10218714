package expr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/fault"
	"github.com/graphfold/graphfold/internal/relation"
)

// Fields are named tensors.
type Fields = map[string]*Node

// A Request is one use of a message-passing kernel.
type Request struct {
	Name           string
	Graph          relation.Graph
	Src, Dst, Edge Fields
	// Tagged are edge fields as tables, with a row for each of the graph's tags.
	Tagged  Fields
	Reducer Reducer
	// Message and Update are called once, with one edge's or node's fields.
	// Update may be nil.
	Message func(src, dst, edge Fields) ([]*Node, error)
	Update  func(dst Fields, aggregate []*Node) ([]*Node, error)
	// Refine, if set, is called after Message, and gives the reducer to use.
	Refine func() (Reducer, error)
	// PerEdge asks for the messages themselves; Reducer and Update are then not used.
	PerEdge  bool
	Schedule gfkernel.Forced
	// Observer is whatever the driver should tell about runs of the call.
	Observer any
}

// Position names a field that every destination and edge has: its number, as an int64. For the edges of a Found, its node has no rows.
const Position = "\x00position"

// A Field is a tensor with a row for each source, destination or edge.
type Field struct {
	Name string
	*Node
	// Tagged says that the rows are one for each tag of an edge.
	Tagged bool
}

// A Call is a recorded Request. It has only the fields that are read, sorted by name.
type Call struct {
	Name           string
	Graph          relation.Graph
	Src, Dst, Edge []Field
	// Params are the whole tensors that Message and Update read.
	Params  []*Node
	Reducer Reducer
	// Algebra is nil if the results are the messages, a row for each edge.
	Algebra *Algebra
	// Message takes a row of each field in Src, Dst and Edge. Update, if there
	// is one, takes a row of each field in Dst and then the aggregate.
	Message  Region
	Update   *Region
	Results  []*Node
	Observer any
	Schedule gfkernel.Forced
	// ID is the same in the copies of a call that loops and replays make.
	ID uint64
}

// Record checks a request and records its functions.
func Record(r Request) (*Call, error) {
	numSrc, numDst := r.Graph.Sizes()
	src, srcErr := sortFields("src", "sources", r.Src, numSrc)
	dst, dstErr := sortFields("dst", "destinations", r.Dst, numDst)
	edge, edgeErr := r.edgeFields()
	if err := cmp.Or(srcErr, dstErr, edgeErr); err != nil {
		return nil, err
	}
	// Counting edges can take a search, so they are numbered only if a function reads that.
	dst, edge = append(dst, numbering(numDst)), append(edge, numbering(0))
	c := &Call{Name: r.Name, Graph: r.Graph, Src: src, Dst: dst, Edge: edge, Reducer: r.Reducer, Observer: r.Observer, Schedule: r.Schedule, ID: serials.Add(1)}
	var err error
	c.Message, err = trace("edge", rowTypes(src, dst, edge), len(src)+len(dst)+len(edge)-1, (*captures)(&c.Params), func(rows []*Node) ([]*Node, error) {
		return r.Message(named(src, rows), named(dst, rows[len(src):]), named(edge, rows[len(src)+len(dst):]))
	})
	if err != nil {
		return nil, err
	}
	if len(c.Message.Results) == 0 {
		return nil, fault.Value("the edge function returns no tensor")
	}
	if !r.PerEdge {
		if err := c.recordRow(r); err != nil {
			return nil, err
		}
	}
	c.dropUnreadFields()
	if last := len(c.Edge) - 1; last >= 0 && c.Edge[last].Name == Position {
		if _, changes := c.Graph.(Found); !changes {
			count, err := c.Graph.Count()
			if err != nil {
				return nil, err
			}
			c.Edge[last] = numbering(count)
		}
	}
	checks, err := c.checks()
	if err != nil {
		return nil, err
	}
	return c, c.makeResults(checks)
}

func (r Request) edgeFields() (fields []Field, err error) {
	if len(r.Edge) > 0 {
		var count int64
		if count, err = r.Graph.Count(); err == nil {
			fields, err = sortFields("edge", "edges", r.Edge, count)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Tagged)) {
		fields = append(fields, Field{Name: name, Node: r.Tagged[name], Tagged: true})
	}
	return fields, err
}

// numbering is never stored, so it may be longer than a tensor can be.
func numbering(count int64) Field {
	t := Type{Shape: Shape{count}, DType: gftensor.Int64}
	return Field{Name: Position, Node: define(t, nil, &Def{Op: gftensor.Iota, Params: gftensor.Params{Shape: t.Shape, DType: t.DType}})}
}

// recordRow records what becomes of the messages.
func (c *Call) recordRow(r Request) (err error) {
	if r.Refine != nil {
		if c.Reducer, err = r.Refine(); err != nil {
			return err
		}
	}
	if c.Algebra, err = c.Reducer.record(typesOf(c.Message.Results)); err != nil || r.Update == nil {
		return err
	}
	update, err := trace("node", append(rowTypes(c.Dst), typesOf(c.Algebra.Finalize.Results)...), len(c.Dst)-1, (*captures)(&c.Params),
		func(rows []*Node) ([]*Node, error) { return r.Update(named(c.Dst, rows), rows[len(c.Dst):]) })
	if c.Update = &update; err == nil && len(update.Results) == 0 {
		return fault.Value("the node function returns no tensor")
	}
	return err
}

func (c *Call) makeResults(checks []Check) error {
	def := &Def{Call: c, Checks: checks}
	for _, field := range slices.Concat(c.Src, c.Dst, c.Edge) {
		def.Args = append(def.Args, field.Node)
	}
	def.Args = append(def.Args, c.Params...)
	rows := c.Message.Results
	_, count := c.Graph.Sizes()
	if c.Algebra != nil {
		def.Args = append(def.Args, c.Algebra.Params...)
		rows = cmp.Or(c.Update, &c.Algebra.Finalize).Results
	} else if edges, err := c.Graph.Count(); err != nil {
		return err
	} else {
		count = edges
	}
	for _, check := range checks {
		def.Args = append(def.Args, check.Index)
	}
	if found, ok := c.Graph.(Found); ok {
		def.Args = append(def.Args, found.Source)
	}
	if err := checkOpen(def.Args); err != nil {
		return err
	}
	for _, row := range rows {
		t := row.Rows(count)
		if err := CheckType(t); err != nil {
			return err
		}
		c.Results = append(c.Results, define(t, nil, def))
	}
	return nil
}

func sortFields(role, things string, fields Fields, rows int64) ([]Field, error) {
	var sorted []Field
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch n := fields[name]; {
		case n.scope != nil:
			return nil, n.scope.escaped()
		case len(n.Shape) == 0 || n.Shape[0] != rows:
			return nil, fault.Value("%s field %q has shape %s, but the graph has %d %s", role, name, n.Shape, rows, things)
		case n.Row().Shape.Elements() > MaxScopedElements:
			return nil, fault.Value("%s field %q has shape %s; the limit is %d elements a row", role, name, n.Shape, MaxScopedElements)
		default:
			sorted = append(sorted, Field{Name: name, Node: n})
		}
	}
	return sorted, nil
}

func rowTypes(groups ...[]Field) []Type {
	var types []Type
	for _, field := range slices.Concat(groups...) {
		types = append(types, field.Row())
	}
	return types
}

func named(fields []Field, rows []*Node) Fields {
	byName := make(Fields, len(fields))
	for i, field := range fields {
		byName[field.Name] = rows[i]
	}
	return byName
}

// dropUnreadFields keeps a field that no function reads from being computed or passed.
func (c *Call) dropUnreadFields() {
	var messageArgs, updateArgs []*Node
	next := 0
	for _, group := range []*[]Field{&c.Src, &c.Dst, &c.Edge} {
		var kept []Field
		for i, field := range *group {
			row := c.Message.Args[next]
			next++
			inUpdate := group == &c.Dst && c.Update != nil
			if !c.Message.reads(row) && (!inUpdate || !c.Update.reads(c.Update.Args[i])) {
				continue
			}
			kept, messageArgs = append(kept, field), append(messageArgs, row)
			if inUpdate {
				updateArgs = append(updateArgs, c.Update.Args[i])
			}
		}
		*group = kept
	}
	c.Message.Args = messageArgs
	if c.Update != nil {
		c.Update.Args = append(updateArgs, c.Update.Args[len(c.Update.Args)-len(c.Algebra.Finalize.Results):]...)
	}
}
