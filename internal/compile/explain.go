package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect/gfkernel"
	"github.com/graphfold/graphfold/mlir"
)

func (u *unit) describeTarget() string {
	if u.Device == nil {
		return fmt.Sprintf("%s, %d-bit vectors", u.target.CPU, u.target.vectorBits)
	}
	c, products := u.Device.Capabilities(), "full float32"
	if u.TF32 {
		products = "TF32"
	}
	return fmt.Sprintf("%s (%s), %s, %d processors, %s products", c.Device, c.Model, c.Arch, c.Processors, products)
}

// Explain describes each kernel from the notes that the passes left on it.
func (j Job) Explain() (string, error) {
	return with(j, func(u *unit) (string, error) {
		stage := "kernel"
		if j.Tasks != "" {
			stage = "task"
		}
		if err := u.lowerTo(stage); err != nil {
			return "", err
		}
		lines := []string{"target: " + u.describeTarget()}
		kernels := 0
		u.Operation().Walk(func(op mlir.Operation) {
			if gfkernel.Launch.Is(op) {
				lines = append(lines, u.explainLaunch(op, kernels)...)
				kernels++
			}
		})
		return strings.Join(lines, "\n") + "\n", nil
	})
}

func (u *unit) explainLaunch(launch mlir.Operation, number int) []string {
	title := "tensor operations"
	if label := launch.Attr("label"); !label.IsNil() {
		title = label.Str()
	}
	if file, line, _ := launch.Location().Position(); file != "" {
		title += fmt.Sprintf(" (%s:%d)", file, line)
	}
	lines := []string{fmt.Sprintf("kernel %d: %s", number, title)}
	if notes := launch.Attr("notes"); !notes.IsNil() {
		for _, note := range notes.Elements() {
			lines = append(lines, "  "+note.Str())
		}
	}
	var schedule fmt.Stringer
	if u.Device != nil {
		schedule = gfkernel.TilingOf(launch)
	} else {
		schedule = gfkernel.ScheduleOf(launch)
	}
	why := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "  why: ") })
	return slices.Insert(lines, max(why, 1), "  schedule: "+schedule.String())
}
