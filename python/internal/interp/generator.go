package interp

// generator is a suspended frame.
type generator struct {
	in       *Interpreter
	frame    *frame // nil once finished
	delegate *iterator
	running  bool
	returned Value
}

// delegation is what a frame yields to hand over to another iterator.
type delegation struct {
	opaque
	to *iterator
}

func newGenerator(in *Interpreter, f *frame) *iterator {
	g := &generator{in: in, frame: f}
	return &iterator{class: generatorClass, generator: g, next: func() Value { return g.resume(None) }}
}

// resume continues with a value, or with an *Exception to raise at the yield.
// It returns the next item, or nil at the end.
func (g *generator) resume(sent Value) Value {
	if g.running {
		throw(ValueError, "generator already executing")
	}
	thrown, isThrown := sent.(*Exception)
	if g.frame == nil || isThrown && g.frame.Lasti == 0 {
		g.frame, g.returned = nil, None
		if isThrown {
			panic(thrown)
		}
		return nil
	}
	if g.frame.Lasti == 0 && sent != None {
		throw(TypeError, "can't send non-None value to a just-started generator")
	}
	g.running = true
	defer func() { g.running = false }()
	for {
		if g.delegate != nil {
			var item Value
			if item, sent = g.forward(sent); item != nil {
				return item
			}
			g.delegate = nil
		}
		item := g.step(sent)
		handover, ok := item.(*delegation)
		if !ok {
			return item
		}
		g.delegate, sent = handover.to, None
	}
}

// forward passes sent to the delegate. It returns its next item, or else what the frame resumes with.
func (g *generator) forward(sent Value) (item, outcome Value) {
	inner := g.delegate.generator
	failure := attempt(func() {
		if inner != nil {
			item = inner.resume(sent)
			outcome = inner.returned
		} else if thrown, ok := sent.(*Exception); ok {
			outcome = thrown
		} else {
			item, outcome = g.delegate.next(), None
		}
	})
	if failure != nil {
		return nil, failure
	}
	return item, outcome
}

func (g *generator) step(sent Value) (item Value) {
	f := g.frame
	if f.Lasti != 0 {
		f.Stack = append(f.Stack, sent)
	}
	g.frame = nil
	if catches(stopIteration, func() { item = g.in.run(f) }) {
		throw(RuntimeError, "generator raised StopIteration")
	}
	if !f.Yielded {
		g.returned = item
		return nil
	}
	g.frame = f
	return item
}

// orStop returns item, or raises StopIteration if the iterator has ended.
func (it *iterator) orStop(item Value) Value {
	if item != nil {
		return item
	}
	if g := it.generator; g != nil && g.returned != None {
		panic(toException(invoke(stopIteration, g.returned)))
	}
	panic(toException(stopIteration))
}

func init() {
	generatorClass.define("send(value)", func(a []Value) Value {
		it := a[0].(*iterator)
		return it.orStop(it.generator.resume(a[1]))
	})
	generatorClass.define("throw(value)", func(a []Value) Value {
		it := a[0].(*iterator)
		return it.orStop(it.generator.resume(toException(a[1])))
	})
	generatorClass.define("close()", func(a []Value) Value {
		catches(generatorExit, func() {
			if a[0].(*iterator).generator.resume(toException(generatorExit)) != nil {
				throw(RuntimeError, "generator ignored GeneratorExit")
			}
		})
		return None
	})
}
