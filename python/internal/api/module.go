package api

import (
	"embed"
	"reflect"
	"slices"

	"github.com/graphfold/graphfold/dialect/gftensor"
	"github.com/graphfold/graphfold/internal/version"
)

// modules lists the API. A module comes after its parent, and a Source after those that it uses.
func modules() []*Module {
	return []*Module{
		{
			Name: "graphfold", Doc: "A compiler for message passing on graphs.",
			Constants: append(dtypeConstants(), Constant{"__version__", "str", version.Number}),
			Classes:   []*Class{dtypeClass(), tensorClass(), graphClass(), fieldsClass()},
			Functions: slices.Concat(makers(), randomMakers(), pointwiseFunctions(), readFunctions(), loopFunctions(), arrayFiles(), executionFunctions()),
			Sources: []Source{
				source("module"), source("reducers", "Reducer", "sum", "mean", "max", "min", "prod", "online_softmax"),
				source("schedule", "Schedule"), source("passing", "MessagePassing"), source("jit", "jit"),
			},
		},
		{
			Name: "graphfold.autograd", Doc: "Gradients, and gradients of those.",
			Functions: gradientFunctions(), Sources: []Source{source("autograd", "value_and_grad")},
		},
		{
			Name: "graphfold.nn", Doc: "Layers and losses.",
			Functions: nnFunctions(), Sources: []Source{source("nn", "Module", "Linear", "MLP", "LayerNorm")},
		},
		{
			Name: "graphfold.solve", Doc: "Solvers of linear systems and fixed points.",
			Sources: []Source{source("solve", "Result", "cg", "bicgstab", "fixed_point")},
		},
		{Name: "graphfold.distributed", Doc: "Runs on several ranks, under mpiexec.", Functions: distributedFunctions()},
		{Name: "graphfold.stencil", Doc: "Shapes of stencils.", Classes: []*Class{tapsClass()}, Functions: stencilShapes()},
		{Name: "graphfold.optim", Doc: "Optimizers.", Sources: []Source{source("optim", "Optimizer", "SGD", "Adam")}},
		{
			Name: "graphfold.io", Doc: "Files of graphs, matrices, points and tables.",
			Classes: []*Class{graphDataClass(), matrixClass(), pointsClass()}, Functions: slices.Concat(graphFiles(), pointFiles(), dataFiles()),
		},
		{Name: "graphfold.plot", Doc: "Pictures of results, as PNG or SVG.", Functions: plotFunctions()},
		{
			Name: "graphfold._native", Doc: "What the parts written in Python need from those written in Go.",
			Classes:   []*Class{kernelClass().exclusive(), reducerClass(), optimizerClass().exclusive(), jittedClass(), memoryClass(), formulaClass(), dynamicClass(), executionClass()},
			Functions: slices.Concat(passingSupport(), scheduleSupport(), reducerSupport(), gradientSupport(), nnSupport(), optimizerSupport(), jitSupport(), solverSupport(), foreignSupport(), aheadSupport()),
		},
	}
}

// A Module is a Python module with a dotted name.
type Module struct {
	Name, Doc string
	Constants []Constant
	Classes   []*Class
	Functions []*Function
	Sources   []Source
}

// A Constant is a module's attribute; Type is its annotation.
type Constant struct {
	Name, Type string
	Value      Value
}

// A Class is a Python class whose instances only the API makes.
type Class struct {
	Name, Doc string
	Members   []*Function
	// Exclusive says that the host must let one thread at a time into the methods of an instance.
	Exclusive bool
	state     reflect.Type
}

// class declares the class of the Go values of type State.
func class[State any](name, doc string, members ...[]*Function) *Class {
	return &Class{Name: name, Doc: doc, Members: slices.Concat(members...), state: reflect.TypeFor[State]()}
}

func (c *Class) exclusive() *Class {
	c.Exclusive = true
	return c
}

// A Source is a module written in Python. The host runs it once everything
// written in Go exists, keeps its frames out of tracebacks, and binds its
// Exports in the Module that lists it.
type Source struct {
	Name, File, Text string
	Exports          []string
}

//go:embed lib/*.py
var library embed.FS

func source(stem string, exports ...string) Source {
	text, err := library.ReadFile("lib/" + stem + ".py")
	if err != nil {
		panic(err)
	}
	return Source{Name: "graphfold._" + stem, File: stem + ".py", Text: string(text), Exports: exports}
}

// A Kind says how a Function is reached.
type Kind int

// The kinds of Function. Invoke takes the instance as the first argument of a Method or Property.
const (
	// Static is a module's function or a class's static method.
	Static Kind = iota
	Method
	Property
)

// A Function is a function, method or read-only property.
type Function struct {
	Kind Kind
	Doc  string
	header
	body func(*call) Value
}

// def declares a function, or a method if its first parameter is self.
func def(text, doc string, body func(*call) Value) *Function {
	f := &Function{Doc: doc, header: parseHeader(text), body: body}
	if len(f.parameters) > 0 && f.parameters[0].name == "self" {
		f.Kind = Method
	}
	return f
}

// property declares an attribute of the class whose state is State.
func property[State any](name, annotation, doc string, get func(State) Value) *Function {
	return propertyOfCall(name, annotation, doc, func(c *call) Value { return get(self[State](c)) })
}

func propertyOfCall(name, annotation, doc string, get func(*call) Value) *Function {
	f := def(name+"(self) -> "+annotation, doc, get)
	f.Kind = Property
	return f
}

func dtypeConstants() []Constant {
	var constants []Constant
	for _, d := range append(gftensor.DTypes(), gftensor.Complex64, gftensor.Complex128) {
		constants = append(constants, Constant{d.String(), "DType", d})
	}
	return constants
}
