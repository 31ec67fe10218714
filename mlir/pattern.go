package mlir

import (
	"fmt"
	"math"
	"strings"

	"github.com/graphfold/graphfold/capi"
)

// A Pattern rewrites ops of one kind.
type Pattern struct {
	Root    string // the name of the ops to match; empty matches every op
	Benefit int    // from 0 to 65534; higher is tried first

	// Rewrite reports whether it changed the IR. If it does not match it must
	// change nothing. An error or panic fails the driver, with a diagnostic at op.
	Rewrite func(op Operation, r *Rewriter) (matched bool, err error)
}

func (p Pattern) check() error {
	if p.Rewrite == nil || p.Benefit < 0 || p.Benefit >= math.MaxUint16 {
		return fmt.Errorf("the pattern for %q needs a Rewrite function and a benefit from 0 to 65534", p.Root)
	}
	return nil
}

// apply runs the pattern for the shim. The error has a location.
func (p Pattern) apply(call capi.Call, conversion *Conversion) (capi.Answer, error) {
	op := operationOf(call)
	if op.Block().IsNil() {
		return capi.No, nil
	}
	name, at := op.Name(), op.Location()
	state := &rewrite{raw: call.Rewriter(), scope: op.scope, conversion: conversion}
	r := &Rewriter{Builder{op.Block(), op, at, state}, mapSlice(call.Values(), op.scope.value)}

	var matched bool
	op.scope.rewriting.Add(1)
	err := protect(func() (err error) {
		matched, err = p.Rewrite(op, r)
		return err
	})
	op.scope.rewriting.Add(-1)
	state.done = true

	// After No the driver goes on using op, so never say it once op may be gone.
	if state.erased || matched && err == nil {
		return capi.Yes, blame(name, at, err)
	}
	return capi.No, blame(name, at, err)
}

// A driverRun is one application of patterns. It stops at the first error.
type driverRun struct {
	conversion *Conversion
	callbacks  []capi.Callback
	err        error
}

func (d *driverRun) callback(f func(capi.Call) capi.Answer) capi.Callback {
	callback := capi.NewCallback(f)
	d.callbacks = append(d.callbacks, callback)
	return callback
}

func (d *driverRun) release() {
	for _, callback := range d.callbacks {
		callback.Release()
	}
}

func (d *driverRun) addPatterns(c *Context, patterns []Pattern, add func(string, int, capi.Callback)) error {
	for _, p := range patterns {
		if err := p.check(); err != nil {
			return err
		}
		if p.Root != "" {
			dialect, _, _ := strings.Cut(p.Root, ".")
			if capi.IsThreaded(c.raw) && !capi.IsDialectLoaded(c.raw, dialect) {
				continue // no such op can exist
			}
			if err := c.requireOp(p.Root); err != nil {
				return fmt.Errorf("the root of a pattern: %w", err)
			}
		}
		add(p.Root, p.Benefit, d.callback(func(call capi.Call) (result capi.Answer) {
			if d.err == nil {
				result, d.err = p.apply(call, d.conversion)
			}
			return result
		}))
	}
	return nil
}

// finish runs the driver. A callback's error hides those that follow from it.
func (d *driverRun) finish(c *Context, whenSilent string, drive func() bool) error {
	err := c.capture(whenSilent, drive)
	if d.err != nil {
		return d.err
	}
	return err
}

func applyPatterns(op Operation, patterns []Pattern, drive func(capi.PatternSet) bool) error {
	c := op.Context()
	var run driverRun
	defer run.release()
	set := capi.NewPatternSet(c.raw)
	defer capi.DestroyPatternSet(set)
	err := run.addPatterns(c, patterns, func(root string, benefit int, rewrite capi.Callback) {
		capi.AddPattern(set, root, benefit, rewrite)
	})
	if err != nil {
		return err
	}
	return run.finish(c, "the patterns did not converge", func() bool { return drive(set) })
}

// ApplyGreedily applies patterns to the ops nested in op until none matches.
// On the way it folds ops, hoists constants and erases dead ops. op must be
// isolated from above, as modules and functions are.
func ApplyGreedily(op Operation, patterns ...Pattern) error {
	if !op.Has(IsolatedFromAbove) {
		return op.Errorf("is not isolated from above, so patterns cannot be applied greedily in it")
	}
	return applyPatterns(op, patterns, func(set capi.PatternSet) bool { return capi.ApplyGreedily(op.raw, set) })
}

// ApplyOnce offers each op nested in op to the patterns once, inner ops first.
// It folds nothing and does not visit new ops. A pattern may erase only the op
// that it matched and the ops in that one.
func ApplyOnce(op Operation, patterns ...Pattern) error {
	return applyPatterns(op, patterns, func(set capi.PatternSet) bool {
		capi.ApplyOnce(op.raw, set)
		return true
	})
}
