package api

import (
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/plot"
)

// The parameters that pictures share.
const (
	figureParameters = ", title: str = \"\", xlabel: str = \"\", ylabel: str = \"\", size: Sequence[float] | None = None, dpi: int = 200) -> None"
	colourParameters = ", label: str = \"\", limits: Sequence[float | None] | None = None, log: bool = False, diverging: bool | None = None"
	viewParameters   = ", view: Sequence[float] | None = None, up: str | None = None, zlabel: str = \"\""
)

func plotFunctions() []*Function {
	return []*Function{
		def(`heatmap(values: Any, *, path: str, origin: str = "upper", extent: Sequence[float] | None = None`+colourParameters+figureParameters,
			`Draws a matrix [H, W], with row 0 at the top unless origin is "lower". extent is (x0, x1, y0, y1).`, plotHeatmap),
		def("points(positions: Any, values: Any = None, *, path: str, classes: Any = None, names: Sequence[str] | None = None, radius: float | None = None"+
			viewParameters+colourParameters+figureParameters,
			"Draws points [N, 2] or [N, 3], coloured by values, or by classes that are integers or strings.", plotPoints),
		def("mesh(positions: Any, faces: Any, values: Any = None, *, path: str, per_face: bool = False"+viewParameters+colourParameters+figureParameters,
			"Draws triangles [F, 3] of positions [N, 2] or [N, 3], coloured by a value for each vertex or each face.", plotMesh),
		def("curve(y: Any, *, path: str, x: Any = None, xlimits: Sequence[float | None] | None = None, ylimits: Sequence[float | None] | None = None, "+
			"xlog: bool = False, ylog: bool = False"+figureParameters,
			"Draws a series [N], or a dict of them by name. x is one series for all, or a dict with the same names.", plotCurve),
	}
}

func plotHeatmap(c *call) Value {
	o := plot.HeatmapOptions{Figure: c.figure(), Colours: c.colours()}
	origin := c.arg("origin").string()
	if o.Upwards = origin == "lower"; !o.Upwards && origin != "upper" {
		raise(ValueError, `origin must be "upper" or "lower", not %q`, origin)
	}
	if extent := c.arg("extent"); extent.given() {
		o.Extent = (*[4]float64)(exactly(extent, 4, "(x0, x1, y0, y1)", argument.float))
	}
	check(plot.Heatmap(c.ctx(), c.arg("path").string(), c.arg("values").plotted(), o))
	return nil
}

func plotPoints(c *call) Value {
	o := plot.PointOptions{Figure: c.figure(), Colours: c.colours(), View: c.view(), Values: c.arg("values").optionalPlotted()}
	o.Classes, o.Names = c.arg("classes").classes()
	if names := c.arg("names"); names.given() && o.Names != nil {
		raise(TypeError, "names is for classes that are integers, and these are strings")
	} else if names.given() {
		o.Names = each(names, "a list of str", argument.string)
	}
	if radius := c.arg("radius"); radius.given() {
		if o.Radius = radius.float(); o.Radius == 0 {
			raise(ValueError, "radius must be positive, not 0")
		}
	}
	check(plot.Points(c.ctx(), c.arg("path").string(), c.arg("positions").plotted(), o))
	return nil
}

func plotMesh(c *call) Value {
	o := plot.MeshOptions{
		Figure: c.figure(), Colours: c.colours(), View: c.view(), Values: c.arg("values").optionalPlotted(), PerFace: c.arg("per_face").bool(),
	}
	check(plot.Mesh(c.ctx(), c.arg("path").string(), c.arg("positions").plotted(), c.arg("faces").plotted(), o))
	return nil
}

func plotCurve(c *call) Value {
	var series []plot.Series
	if y := c.arg("y"); y.isDict() {
		y.entries(func(name string, item argument) { series = append(series, plot.Series{Name: name, Y: item.plotted()}) })
	} else {
		series = []plot.Series{{Y: y.plotted()}}
	}
	if x := c.arg("x"); x.isDict() {
		x.entries(func(name string, item argument) {
			i := slices.IndexFunc(series, func(s plot.Series) bool { return s.Name == name })
			if i < 0 {
				raise(ValueError, "x has the series %q, and y does not", name)
			}
			series[i].X = item.plotted()
		})
		if i := slices.IndexFunc(series, func(s plot.Series) bool { return s.X == nil }); i >= 0 {
			raise(ValueError, "y has the series %q, and x does not", series[i].Name)
		}
	} else {
		shared := x.optionalPlotted()
		for i := range series {
			series[i].X = shared
		}
	}
	o := plot.CurveOptions{Figure: c.figure(), X: c.scale("x"), Y: c.scale("y")}
	check(plot.Curve(c.ctx(), c.arg("path").string(), series, o))
	return nil
}

func (c *call) figure() plot.Figure {
	f := plot.Figure{Title: c.arg("title").string(), XLabel: c.arg("xlabel").string(), YLabel: c.arg("ylabel").string(), DPI: c.arg("dpi").int()}
	if size := c.arg("size"); size.given() {
		inches := exactly(size, 2, "(width, height) in inches", argument.float)
		if f.Width, f.Height = inches[0], inches[1]; f.Width == 0 {
			raise(ValueError, "size must be positive, not %g by %g", f.Width, f.Height)
		}
	}
	if f.DPI == 0 {
		raise(ValueError, "dpi must be positive, not 0")
	}
	return f
}

// scale reads the parameters limits and log that have a prefix.
func (c *call) scale(prefix string) plot.Scale {
	s := plot.Scale{Log: c.arg(prefix + "log").bool()}
	if limits := c.arg(prefix + "limits"); limits.given() {
		ends := exactly(limits, 2, "(low, high)", func(end argument) *float64 {
			if !end.given() {
				return nil
			}
			return new(end.float())
		})
		s.Min, s.Max = ends[0], ends[1]
	}
	return s
}

func (c *call) colours() plot.Colours {
	colours := plot.Colours{Scale: c.scale(""), Label: c.arg("label").string()}
	if diverging := c.arg("diverging"); diverging.given() {
		colours.Diverging = new(diverging.bool())
	}
	return colours
}

func (c *call) view() plot.View {
	v := plot.View{ZLabel: c.arg("zlabel").string()}
	if angles := c.arg("view"); angles.given() {
		v.Angles = (*[2]float64)(exactly(angles, 2, "(azimuth, elevation) in degrees", argument.float))
	}
	if up := c.arg("up"); up.given() {
		v.Up = up.string()
	}
	return v
}

// exactly reads a sequence of so many items.
func exactly[T any](a argument, count int, wanted string, read func(argument) T) []T {
	items := each(a, wanted, read)
	if len(items) != count {
		raise(ValueError, "%s must be %s, but has length %d", a.name, wanted, len(items))
	}
	return items
}

// plotted reads a tensor, nested lists of numbers at their full precision, or a list of tensors such as losses.
func (a argument) plotted() *fold.Tensor {
	if t, ok := holds[*fold.Tensor](a.value); ok {
		return t
	}
	items, ok := a.sequence()
	if !ok {
		a.refuse("a tensor or a list of numbers")
	}
	if slices.ContainsFunc(items, func(item Value) bool { _, ok := holds[*fold.Tensor](item); return ok }) {
		// A stack of thousands of tensors would be a program to compile.
		lists := slices.Clone(items)
		for i, item := range items {
			if t, ok := holds[*fold.Tensor](item); ok {
				checkListSize(append([]int{len(items)}, t.Shape()...))
				lists[i] = nest(t.Shape(), a.call.elements(t))
			}
		}
		a.value = List(lists)
	}
	data := flatten(a)
	if data.natural.IsFloat() {
		return data.tensor(fold.Float64)
	}
	return data.tensor(data.natural)
}

func (a argument) optionalPlotted() *fold.Tensor {
	if !a.given() {
		return nil
	}
	return a.plotted()
}

// classes numbers strings in their sorted order, and returns those as names.
func (a argument) classes() (*fold.Tensor, []string) {
	items, _ := a.sequence()
	if !slices.ContainsFunc(items, func(item Value) bool { _, ok := item.(string); return ok }) {
		return a.optionalPlotted(), nil
	}
	words := each(a, "a list of str", argument.string)
	names, numbers := slices.Compact(slices.Sorted(slices.Values(words))), make([]int64, len(words))
	for i, word := range words {
		number, _ := slices.BinarySearch(names, word)
		numbers[i] = int64(number)
	}
	return fold.FromSlice(numbers), names
}
