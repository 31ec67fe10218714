// Package picture draws heatmaps, points, meshes and curves as PNG or SVG, on the canvases of gonum/plot.
//
// It works on plain slices, in row-major order. Each kind of picture makes a scene, which says what
// goes in the frame and round it; one layout serves them all. Lengths are in points, and y runs up.
//
// It leaves out gonum's root package, which would link twelve fonts and a PDF writer into every program,
// and whose axes have neither an equal aspect nor a place for a colour bar.
package picture

import (
	"cmp"
	"context"
	"io"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/graphfold/graphfold/internal/draft"
	"github.com/graphfold/graphfold/internal/fault"
)

const (
	defaultWidth, defaultHeight = 5.5, 4.0
	defaultDPI                  = 200
	maxPixels                   = 25_000_000
)

// A Figure is what all pictures have.
type Figure struct {
	Title, XLabel, YLabel string
	// Width and Height are in inches. If both are zero, the picture is trimmed to its content.
	Width, Height float64
	DPI           int
}

// A scene is the content of a picture.
type scene struct {
	// x and y are nil for a view of space, which has no axes round its frame.
	x, y *axis
	grid bool
	// aspect is the frame's height over its width, or 0 for any.
	aspect float64
	bar    *colourScale
	legend []entry
	// inset is the room that paint needs to the left of the frame.
	inset vg.Length
	paint func(ctx context.Context, c *canvas, frame vg.Rectangle) error
}

func (f Figure) checked() (Figure, error) {
	if f.Width == 0 && f.Height == 0 {
		f.Width, f.Height = defaultWidth, defaultHeight
	}
	f.DPI = cmp.Or(f.DPI, defaultDPI)
	switch pixels := f.Width * f.Height * float64(f.DPI) * float64(f.DPI); {
	case !(min(f.Width, f.Height) >= 1 && max(f.Width, f.Height) <= 50):
		return f, fault.Value("the size is in inches, from 1 to 50 each way, not %g by %g", f.Width, f.Height)
	case f.DPI < 30 || f.DPI > 2400:
		return f, fault.Value("dpi must be from 30 to 2400, not %d", f.DPI)
	case pixels > maxPixels:
		return f, fault.Value("%g by %g inches at %d dpi is %.0f pixels, and the most is %d", f.Width, f.Height, f.DPI, pixels, maxPixels)
	}
	return f, nil
}

// save draws a scene and replaces the file with it.
func (f Figure) save(ctx context.Context, path string, s *scene) error {
	extension := strings.ToLower(filepath.Ext(path))
	if extension != ".png" && extension != ".svg" {
		return fault.Value("the name of a picture must end in .png or .svg, and %q does not", path)
	}
	trim := f.Width == 0 && f.Height == 0
	f, err := f.checked()
	if err != nil {
		return err
	}
	l, err := arrange(f, s, trim)
	if err != nil {
		return err
	}
	c := newCanvas(l.page, f.DPI, extension == ".svg")
	if s.grid {
		l.drawGrid(c)
	}
	if err := s.paint(ctx, c, l.frame); err != nil {
		return err
	}
	l.decorate(c, s)
	return draft.Write(path, func(w io.Writer) error { return cmp.Or(c.encode(w), ctx.Err()) })
}

// interrupted is the context's error, looked up at every so many steps of a long loop.
func interrupted(ctx context.Context, step int) error {
	if step%256 != 0 {
		return nil
	}
	return ctx.Err()
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func clamp[T cmp.Ordered](x, low, high T) T { return max(low, min(x, high)) }
