package gftask

import (
	"cmp"
	"errors"
	"slices"

	"github.com/graphfold/graphfold/dialect/gf"
	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/dialect/internal/check"
	"github.com/graphfold/graphfold/mlir"
)

// The rows of a part. An extended instance has the owned sources and then the ghosts.
const (
	// Interior has destinations that read no ghost, and Boundary the others.
	Interior = "interior"
	Boundary = "boundary"
	Owned    = "owned"
	Ghosts   = "ghosts"
	// Sent has the owned sources that are ghosts elsewhere, once for each such rank, and Border those that the boundary reads.
	Sent   = "sent"
	Border = "border"
)

var (
	aPart  = mlir.ValueDef{Name: "part", Type: gf.ObjectType.Constraint()}
	events = mlir.ValueDef{Name: "after", Type: anEvent, Variadic: true}
	onHost = mlir.TypeConstraint{Description: "an instance on the host", Accepts: func(t mlir.Type) bool {
		if !gfstorage.InstanceType.Is(t) {
			return false
		}
		_, space := gfstorage.Describe(t)
		return space == gfstorage.Host
	}}
)

// mover declares a task from one instance to another. If it communicates, it is never dead.
func mover(name, doc string, communicates bool, properties []mlir.PropertyDef, operands ...mlir.ValueDef) *mlir.OpDef {
	def := &mlir.OpDef{
		Name: name, Doc: doc, Results: done, Properties: properties,
		Operands: slices.Concat([]mlir.ValueDef{{Name: "from", Type: onHost}, {Name: "to", Type: onHost}}, operands, []mlir.ValueDef{events}),
		Effects:  []mlir.Effect{{Kind: mlir.Read, On: "from"}, {Kind: mlir.Write, On: "to"}},
		Verify:   func(op mlir.Operation) error { return verifyMove(op, gf.Extend) },
	}
	if communicates {
		def.Effects = append(def.Effects, mlir.Effect{Kind: mlir.Write})
	}
	return def
}

// The tasks of a program that runs on several ranks.
var (
	Count = &mlir.OpDef{
		Name: "gf_task.count", Doc: "The count of some rows of a part: its owned sources, its ghosts, or those that it has sent for the ghosts of others.",
		Operands: []mlir.ValueDef{aPart}, Results: []mlir.ValueDef{{Name: "count", Type: mlir.AnyIndex}},
		Properties: []mlir.PropertyDef{check.OneOf("rows", Owned, Ghosts, Sent)}, Traits: mlir.Pure,
	}
	Pack = mover("gf_task.pack", "Copies together the owned rows that are ghosts of other ranks or, in reverse, the ghosts of an extended instance.",
		false, []mlir.PropertyDef{check.Reverse}, aPart)
	Exchange = mover("gf_task.exchange", "Sends packed rows to the other ranks and receives the ghosts or, in reverse, sends the ghosts back. "+
		"It goes on beside later tasks, until one waits for its event.", true, []mlir.PropertyDef{check.Reverse}, aPart)
	Unpack = mover("gf_task.unpack", "Fills an extended instance with the received ghosts and the rows of own, or with border just those that the boundary reads. "+
		"In reverse it adds the returned rows to those of own or, without that, to those that the instance has.",
		false, []mlir.PropertyDef{check.Reverse, {Name: "border", Constraint: mlir.AnyUnitAttr, Optional: true}}, aPart, mlir.ValueDef{Name: "own", Type: onHost, Optional: true})
	AllReduce = mover("gf_task.all_reduce", "A gf.all_reduce from one instance into another, once the events have happened.", true, gf.AllReduce.Properties)

	LaunchRows = &mlir.OpDef{
		Name: "gf_task.launch_rows", Doc: "A gf_task.launch for some rows of a part alone: interior, boundary, owned or ghosts.",
		Operands: append([]mlir.ValueDef{aPart}, Launch.Operands...), Results: done, Effects: Launch.Effects,
		Properties: append([]mlir.PropertyDef{check.OneOf("rows", Interior, Boundary, Owned, Ghosts)}, Launch.Properties...),
	}
)

func init() {
	LaunchRows.Verify, LaunchRows.SymbolUses = verifyLaunch, verifyCallee
	AllReduce.Verify = func(op mlir.Operation) error { return verifyMove(op, op.Attr("kind").Str()) }
	Unpack.Verify = verifyUnpack
}

// verifyMove checks the types as those of a kind of collective. The task also waits for any other that writes its result.
func verifyMove(op mlir.Operation, kind string) error {
	from, _ := gfstorage.Held(op.Operand(0).Type())
	to, _ := gfstorage.Held(op.Operand(1).Type())
	if slices.Contains(slices.Delete(op.Operands(), 1, 2), op.Operand(1)) {
		return errors.New("writes an instance that is another of its operands too")
	}
	return cmp.Or(gf.CheckCollective(kind, from, to), gfstorage.CheckWritten(op, op.Operands()))
}

func verifyUnpack(op mlir.Operation) error {
	own := Unpack.Group(op, "own")
	switch back := !op.Attr("reverse").IsNil(); {
	case len(own) > 0 && own[0].Type() != op.Operand(0).Type():
		return errors.New("needs own rows of the type of the received ones")
	case back && !op.Attr("border").IsNil():
		return errors.New("has no border in reverse")
	case back:
		return verifyMove(op, gf.Return)
	case len(own) == 0:
		return errors.New("needs the own rows, unless it is in reverse")
	}
	return verifyMove(op, gf.Extend)
}
