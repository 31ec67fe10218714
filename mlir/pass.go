package mlir

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/graphfold/graphfold/capi"
)

// An Option is a parameter of a pass or pipeline, set as name{option=value}.
type Option struct{ Name, Doc, Default string }

// Options holds the value of every declared option.
type Options map[string]string

// Int parses an option as an integer.
func (o Options) Int(name string) (int, error) {
	n, err := strconv.Atoi(o[name])
	if err != nil {
		return 0, fmt.Errorf("option %s must be an integer, not %q", name, o[name])
	}
	return n, nil
}

// Bool parses an option as true or false.
func (o Options) Bool(name string) (bool, error) {
	b, err := strconv.ParseBool(o[name])
	if err != nil {
		return false, fmt.Errorf("option %s must be true or false, not %q", name, o[name])
	}
	return b, nil
}

// A Pass transforms an op and the IR in it.
type Pass struct {
	Name, Doc string
	Anchor    string // the name of the op to run on; empty allows any
	Options   []Option

	// DependsOn names the dialects, upstream or Go, of the ops, types and
	// attributes that Run creates. A threaded host cannot load them later.
	DependsOn []string

	// Run's error is reported at op, unless it holds a [*Diagnostic] with a place
	// of its own, as those from [Operation.Errorf] do.
	Run func(op Operation, options Options) error
}

var (
	// passRegistry guards upstream's process-wide table of passes.
	passRegistry           sync.Mutex
	registerUpstreamPasses = sync.OnceFunc(capi.RegisterUpstreamPasses)
	passName               = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
)

// RegisterPass makes a pass available by name to every pipeline in the process.
// It panics if the name is taken.
func RegisterPass(p Pass) {
	if p.Run == nil {
		misuse("pass %q has no Run function", p.Name)
	}
	passRegistry.Lock()
	defer passRegistry.Unlock()
	declared := declarePass(p.Name, p.Doc, p.Anchor, p.Options, func(call capi.Call, options Options) capi.Answer {
		op := operationOf(call)
		return answer(op.Location(), protect(func() error { return p.Run(op, options) }))
	})
	for _, dialect := range p.DependsOn {
		declared.AddDependency(dialect)
	}
	declared.Register()
}

// RegisterPipeline makes a name stand for the comma-separated passes that expand
// returns, such as "cse,func.func(canonicalize)". It panics if the name is taken.
func RegisterPipeline(name, doc string, options []Option, expand func(Options) (string, error)) {
	if expand == nil {
		misuse("pipeline %q has no function", name)
	}
	passRegistry.Lock()
	defer passRegistry.Unlock()
	declarePass(name, doc, "", options, func(call capi.Call, options Options) capi.Answer {
		var text string
		err := protect(func() (err error) {
			text, err = expand(options)
			return err
		})
		if err != nil {
			text = fmt.Sprintf("%s: %v\n", name, err)
		}
		call.Reply(text)
		return yesIf(err == nil)
	}).RegisterPipeline()
}

func declarePass(name, doc, anchor string, options []Option, run func(capi.Call, Options) capi.Answer) capi.Pass {
	registerUpstreamPasses()
	if !passName.MatchString(name) || capi.PassExists(name) {
		misuse("the pass name %q is malformed or taken", name)
	}
	names := mapSlice(options, func(o Option) string { return o.Name })
	for i, option := range names {
		if !passName.MatchString(option) || slices.Index(names, option) != i {
			misuse("option %q of %s is malformed or repeated", option, name)
		}
	}
	declared := capi.DeclarePass(name, doc, anchor, capi.NewCallback(func(call capi.Call) capi.Answer {
		values := Options{}
		for i, value := range call.Strings() {
			values[names[i]] = value
		}
		return run(call, values)
	}))
	for _, option := range options {
		declared.AddOption(option.Name, option.Doc, option.Default)
	}
	return declared
}
