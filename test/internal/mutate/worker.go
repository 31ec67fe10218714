package mutate

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dialect"
	"github.com/graphfold/graphfold/internal/triton"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/pass"
)

// An Outcome is what became of a mutant.
type Outcome string

// The outcomes that are as they should be.
const (
	Unparsed Outcome = "rejected by the parser"
	Invalid  Outcome = "rejected by a verifier"
	Refused  Outcome = "rejected by a pass"
	Accepted Outcome = "accepted"
	Skipped  Outcome = "skipped for a known fault of upstream"
)

// The failures.
const (
	Panicked  Outcome = "panic"
	BadOutput Outcome = "output that does not verify"
	Died      Outcome = "death"
	Hung      Outcome = "hang"
	Bloated   Outcome = "runaway memory"
)

func (o Outcome) failed() bool {
	return !slices.Contains([]Outcome{Unparsed, Invalid, Refused, Accepted, Skipped}, o)
}

const deviceTasks = "gf-lower-iter-to-kernel,cse,gf-split-long-rows,cse,gf-cut-stages,gf-select-kernel-tiling,gf-plan-device-tasks"

// routes returns the passes of each whole pipeline, and each pass that is worth running alone.
func routes() (pipelines [][]string, alone []string) {
	must := func(text string, err error) string {
		if err != nil {
			panic(err)
		}
		return text
	}
	device := must(pass.DevicePipeline("domain", "task", pass.Device{Processors: 4, WarpSize: 32, SharedBytes: 48 << 10}))
	for _, text := range []string{
		must(pass.Pipeline("domain", "llvm", 256)),
		must(pass.TaskPipeline("domain", "cpu", pass.Paged, 128)),
		must(pass.TaskPipeline("domain", "cpu", pass.Distributed, 512)),
		device + ",gf-lower-kernel-to-ttir",
	} {
		pipelines = append(pipelines, strings.Split(text, ","))
	}
	for _, step := range slices.Concat(pipelines...) {
		if name, _, _ := strings.Cut(step, "{"); !toLLVM(name) && !slices.Contains(alone, name) {
			alone = append(alone, name)
		}
	}
	return pipelines, alone
}

// toLLVM reports whether a pass is one of upstream's conversions.
func toLLVM(name string) bool {
	return strings.HasPrefix(name, "convert-") || strings.HasPrefix(name, "finalize-")
}

// newContext has the dialects and the passes of gf-opt.
func newContext() *mlir.Context {
	pass.Register()
	triton.Register()
	return mlir.NewContext(append(dialect.All(), triton.Dialects()...)...)
}

// A job is a mutant and the lists of passes to run on copies of it. The last list decides between Refused and Accepted.
type job struct {
	Text          string
	Routes        [][]string
	TripsUpstream bool
}

// A reply without an outcome names the passes whose last is about to run, for the case that the worker dies of it.
type reply struct {
	Passes  string
	Outcome Outcome
	Detail  string
}

const workerVariable = "GF_MUTATE_WORKER"

// ServeIfWorker does not return in a process that Run has started. Call it first in main.
func ServeIfWorker() {
	if os.Getenv(workerVariable) == "" {
		return
	}
	jobs, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	w := worker{newContext(), map[string]*mlir.PassManager{}, func(r reply) { _ = replies.Encode(r) }}
	for j := (job{}); jobs.Decode(&j) == nil; j = (job{}) {
		w.send(w.try(j))
	}
	os.Exit(0)
}

type worker struct {
	ctx      *mlir.Context
	managers map[string]*mlir.PassManager
	send     func(reply)
}

var panicked = regexp.MustCompile(`panic: .*`)

func judge(err error, passes string, otherwise Outcome) reply {
	if text := panicked.FindString(err.Error()); text != "" {
		return reply{passes, Panicked, text}
	}
	return reply{passes, otherwise, err.Error()}
}

func (w worker) try(j job) (last reply) {
	if j.TripsUpstream {
		return reply{Outcome: Skipped}
	}
	module, err := w.ctx.Parse(j.Text)
	if d, ok := errors.AsType[*mlir.Diagnostic](err); ok && d.File == opPlace {
		return judge(err, "", Invalid)
	} else if err != nil {
		return judge(err, "", Unparsed)
	}
	defer module.Close()
	reread, err := w.ctx.Parse(module.String())
	if err != nil {
		return judge(err, "", BadOutput)
	}
	reread.Close()
	for _, route := range j.Routes {
		if last = w.follow(module.Clone(), route); last.Outcome.failed() {
			break
		}
	}
	// The mutant itself may have this fault, out of the verifier's sight.
	const aliased = "writes a buffer that is another of its operands"
	if strings.Contains(last.Detail, aliased) && strings.Contains(w.follow(module.Clone(), []string{"canonicalize"}).Detail, aliased) {
		last.Outcome = Refused
	}
	return last
}

// follow verifies apart from running, to tell a pass that refuses from one whose output is wrong.
func (w worker) follow(module *mlir.Module, route []string) reply {
	defer module.Close()
	for i, step := range route {
		passes := strings.Join(route[:i+1], ",")
		w.send(reply{Passes: passes})
		if w.managers[step] == nil {
			manager, err := w.ctx.NewPassManager(step)
			if err != nil {
				panic(err)
			}
			manager.VerifyEach, w.managers[step] = false, manager
		}
		if err := w.managers[step].Run(module); err != nil {
			return judge(err, passes, Refused)
		}
		if err := module.Verify(); err != nil {
			return judge(err, passes, BadOutput)
		}
	}
	return reply{Outcome: Accepted}
}
