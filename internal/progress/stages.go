package progress

import "context"

// Stages shows work that names its stage and how far that has come, one stage after another.
type Stages struct {
	Context context.Context
	stage   string
	task    *Task
}

// Report begins a stage or advances it. A total of 0 is unknown.
func (s *Stages) Report(stage string, done, total int64) {
	if stage != s.stage {
		s.Done()
		s.stage, s.task = stage, StartSteps(s.Context, stage, total)
	}
	s.task.Set(done)
}

// Done ends the current stage.
func (s *Stages) Done() {
	s.task.Done()
	s.stage, s.task = "", nil
}
