package python

import (
	"fmt"
	"math/big"

	"github.com/graphfold/graphfold/python/internal/api"
	"github.com/graphfold/graphfold/python/internal/interp"
)

// host is the api.Host of the built-in interpreter.
type host struct {
	*interp.Interpreter
	session *api.Session
	classes map[*api.Class]*interp.Class
}

func (h *host) Open(o api.Object) (api.Value, error) {
	contents, err := interp.Contents(o.Handle.(interp.Value))
	if err != nil {
		return nil, err
	}
	switch contents := contents.(type) {
	case interp.Tuple:
		return api.Tuple(mapped(contents, fromPython)), nil
	case *interp.List:
		return api.List(mapped(contents.Items, fromPython)), nil
	case *interp.Dict:
		var dict api.Dict
		for key, value := range contents.All() {
			dict = append(dict, api.Entry{Key: fromPython(key), Value: fromPython(value)})
		}
		return dict, nil
	}
	return o, nil
}

func (h *host) Hold(v api.Value) api.Object { return api.Object{Handle: h.toPython(v)} }

func (h *host) Call(callee api.Object, args ...api.Value) (api.Value, error) {
	result, err := interp.Call(h.toPython(callee), mapped(args, h.toPython), nil)
	if err != nil {
		return nil, err
	}
	return fromPython(result), nil
}

func (h *host) Signature(callee api.Object) (api.Signature, bool) {
	found, ok := interp.SignatureOf(h.toPython(callee))
	return api.Signature(found), ok
}

func (h *host) Iterator(count int, item func(i int) (api.Value, error)) api.Object {
	next := 0
	return api.Object{Handle: interp.NewIterator(func() (interp.Value, error) {
		if next == count {
			return nil, nil
		}
		next++
		value, err := item(next - 1)
		if err != nil {
			return nil, raised(err)
		}
		return h.toPython(value), nil
	})}
}

func (h *host) Format(v api.Value, spec string) (string, error) {
	return interp.Format(h.toPython(v), spec)
}

func (h *host) TypeName(v api.Value) string { return interp.TypeName(h.toPython(v)) }

func fromPython(v interp.Value) api.Value {
	switch v := v.(type) {
	case interp.Bool:
		return bool(v)
	case interp.Int:
		return int64(v)
	case *interp.BigInt:
		return (*big.Int)(v)
	case interp.Float:
		return float64(v)
	case interp.Complex:
		return complex128(v)
	case interp.Str:
		return string(v)
	case *interp.Slice:
		return api.Slice{Start: fromPython(v.Start), Stop: fromPython(v.Stop), Step: fromPython(v.Step)}
	case *interp.Instance:
		if instance, ok := v.State.(*api.Instance); ok {
			return instance
		}
	}
	if interp.Same(v, interp.None) {
		return nil
	}
	if interp.Same(v, interp.Ellipsis) {
		return api.Ellipsis{}
	}
	return api.Object{Handle: v}
}

func (h *host) toPython(v api.Value) interp.Value {
	switch v := v.(type) {
	case nil:
		return interp.None
	case bool:
		return interp.Bool(v)
	case int64:
		return interp.Int(v)
	case *big.Int:
		return (*interp.BigInt)(v)
	case float64:
		return interp.Float(v)
	case complex128:
		return interp.Complex(v)
	case string:
		return interp.Str(v)
	case api.NotImplemented:
		return interp.NotImplemented
	case api.Ellipsis:
		return interp.Ellipsis
	case api.Slice:
		return &interp.Slice{Start: h.toPython(v.Start), Stop: h.toPython(v.Stop), Step: h.toPython(v.Step)}
	case api.Object:
		return v.Handle.(interp.Value)
	case api.Tuple:
		return interp.Tuple(mapped(v, h.toPython))
	case api.List:
		return interp.NewList(mapped(v, h.toPython)...)
	case api.Dict:
		dict := interp.NewDict()
		for _, entry := range v {
			dict.Store(entry.Key.(string), h.toPython(entry.Value))
		}
		return dict
	case *api.Instance:
		if v.Peer == nil {
			v.Peer = h.classes[v.Class].New(v)
		}
		return v.Peer.(interp.Value)
	}
	panic(fmt.Sprintf("the API returned a %T, which is no Python value", v))
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
