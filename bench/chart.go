package main

import (
	"errors"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	aheadColour  = color.RGBA{0x2b, 0x7b, 0xba, 0xff}
	behindColour = color.RGBA{0xd9, 0x5f, 0x02, 0xff}
)

// bars draws each ratio from 1, with a stroke at its must. The first row is at the top.
type bars []row

func (b bars) Plot(c draw.Canvas, p *plot.Plot) {
	const halfHeight = 4
	toX, toY := p.Transforms(&c)
	label := p.Y.Tick.Label
	label.XAlign, label.YAlign = draw.XLeft, draw.YCenter
	for i, r := range b {
		y, from, to, colour := toY(float64(-i)), toX(1), toX(r.ratio()), aheadColour
		if r.ratio() < max(r.must, 1) {
			colour = behindColour
		}
		c.FillPolygon(colour, []vg.Point{{X: from, Y: y - halfHeight}, {X: to, Y: y - halfHeight}, {X: to, Y: y + halfHeight}, {X: from, Y: y + halfHeight}})
		if r.must > 0 {
			c.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 1.5}, toX(r.must), y-halfHeight-2, toX(r.must), y+halfHeight+2)
		}
		c.FillText(label, vg.Point{X: toX(max(r.ratio(), r.must, 1)) + 4, Y: y}, fmt.Sprintf("%.2f× %s", r.ratio(), r.fastest))
	}
}

// DataRange leaves room for the labels.
func (b bars) DataRange() (xMin, xMax, yMin, yMax float64) {
	xMin, xMax = 1, 1
	for _, r := range b {
		xMin, xMax = min(xMin, r.ratio()), max(xMax, r.ratio(), r.must)
	}
	return xMin / 1.3, xMax * 5, 0.3 - float64(len(b)), 0.7
}

// saveChart draws the rows that have a peer, in the format that the path's extension names.
func saveChart(path string, rows []row) error {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.fastest == "" })
	if len(rows) == 0 {
		return errors.New("the chart needs a row with a peer")
	}
	var names, ratios plot.ConstantTicks
	for i, r := range rows {
		names = append(names, plot.Tick{Value: float64(-i), Label: r.name})
	}
	least, most, _, _ := bars(rows).DataRange()
	for _, ratio := range []float64{0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200} {
		if least <= ratio && ratio <= most {
			ratios = append(ratios, plot.Tick{Value: ratio, Label: fmt.Sprintf("%g×", ratio)})
		}
	}
	p := plot.New()
	p.Title.Text = "The fastest peer's time over Graphfold's\nA black stroke marks a row's must. Orange rows miss theirs, or lose to the peer."
	p.Title.Padding = 6
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, ratios
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width = names, 0, 0
	for _, style := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font.Variant = "Sans"
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = nil, color.Gray{0xdd}
	p.Add(grid, bars(rows))
	return p.Save(600, vg.Length(70+14*len(rows)), path)
}
