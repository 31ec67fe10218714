package tritonworker

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

//go:embed worker.py
var script string

// A process is a running worker.py. It serves one caller at a time.
type process struct {
	Installation
	command *exec.Cmd
	ended   chan struct{}
	// log has what it prints. Being a file, it is complete by the time that a reply arrives.
	requests, replies, log *os.File
	decoder                *json.Decoder
	stopping               sync.Once
}

func start(python string) (_ *process, err error) {
	w := &process{ended: make(chan struct{})}
	if w.Python, err = exec.LookPath(python); err != nil {
		return nil, errors.Unwrap(err)
	}
	if w.Python, err = filepath.Abs(w.Python); err != nil {
		return nil, err
	}
	var theirRequests, theirReplies *os.File
	defer func() {
		closeAll(theirRequests, theirReplies)
		if err != nil {
			closeAll(w.requests, w.replies, w.log)
		}
	}()
	if theirRequests, w.requests, err = os.Pipe(); err != nil {
		return nil, err
	}
	if w.replies, theirReplies, err = os.Pipe(); err != nil {
		return nil, err
	}
	if w.log, err = os.CreateTemp("", "gf-triton-"); err != nil {
		return nil, err
	}
	if err = os.Remove(w.log.Name()); err != nil {
		return nil, err
	}
	w.decoder = json.NewDecoder(w.replies)
	w.command = exec.Command(w.Python, "-u", "-c", script)
	// Python imports from the working directory, which may hold anything.
	w.command.Dir, w.command.Env = "/", environment()
	w.command.Stdin, w.command.Stdout, w.command.Stderr = theirRequests, w.log, w.log
	w.command.ExtraFiles = []*os.File{theirReplies}
	// With a group of its own, it can be killed along with its ptxas.
	w.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}

	started := make(chan error)
	go func() {
		// Pdeathsig is sent when the thread that started the child ends, so this one must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := w.command.Start()
		started <- err
		if err == nil {
			_ = w.command.Wait() // ProcessState says how it ended.
		}
		close(w.ended)
	}()
	return w, <-started
}

// environment leaves out the variables that change Triton's code, since that code is cached.
// Those that locate its own tools stay.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		locates := strings.HasPrefix(name, "TRITON_") && strings.HasSuffix(name, "_PATH")
		return !locates && slices.ContainsFunc(
			[]string{"TRITON_", "MLIR_", "LLVM_", "AMDGCN_", "NVPTX_", "PTXAS_", "DISABLE_PTXAS_", "DISABLE_LLVM_", "DISABLE_MMA_", "ALLOW_LHS_TMEM_"},
			func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		if file != nil {
			_ = file.Close()
		}
	}
}

func (w *process) alive() bool {
	select {
	case <-w.ended:
		return false
	default:
		return true
	}
}

func (w *process) kill() {
	if w.alive() {
		_ = syscall.Kill(-w.command.Process.Pid, syscall.SIGKILL) // It may have just ended.
	}
	<-w.ended
}

func (w *process) stop() {
	w.stopping.Do(func() {
		w.kill()
		closeAll(w.requests, w.replies, w.log)
	})
}

// ask sends a request, unless it is nil, and returns the next reply. After an error the process is gone.
func (w *process) ask(ctx context.Context, question *request) (reply, error) {
	limit, err := timeout()
	if err != nil {
		w.stop()
		return reply{}, err
	}
	var answer reply
	done := make(chan error, 1)
	go func() { done <- w.exchange(question, &answer) }()
	select {
	case err = <-done:
		if err == nil {
			return answer, nil
		}
		err = w.explain(err)
	case <-time.After(limit):
		err = fmt.Errorf("the Triton worker gave no answer in %v and was stopped; %s sets that limit%s", limit, timeoutVariable, w.diagnostics())
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	w.stop()
	return reply{}, err
}

func (w *process) exchange(question *request, answer *reply) error {
	if question != nil {
		// The child shares this offset.
		_, err := w.log.Seek(0, io.SeekStart)
		if err = errors.Join(err, w.log.Truncate(0)); err != nil {
			return err
		}
		if err := json.NewEncoder(w.requests).Encode(question); err != nil {
			return err
		}
	}
	return w.decoder.Decode(answer)
}

// explain says why an exchange failed.
func (w *process) explain(err error) error {
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("the Triton worker's answer cannot be read: %w%s", err, w.diagnostics())
	}
	select {
	case <-w.ended:
	case <-time.After(time.Second):
		w.kill()
	}
	return fmt.Errorf("the Triton worker died (%v)%s", w.command.ProcessState, w.diagnostics())
}

// diagnostics returns the start of what the process has printed since the last request, on lines of its own.
// The cause comes first there, and dumps of the whole module follow.
func (w *process) diagnostics() string {
	const mostLines, longestLine = 12, 400
	head, _ := io.ReadAll(io.NewSectionReader(w.log, 0, 64<<10)) // What could be read will do.
	var text strings.Builder
	count := 0
	for line := range strings.Lines(string(head)) {
		if line = strings.TrimRight(line, " \n"); line == "" {
			continue
		}
		if count++; count > mostLines || strings.HasPrefix(line, "module ") {
			text.WriteString("\n    ...")
			break
		}
		if len(line) > longestLine {
			line = strings.ToValidUTF8(line[:longestLine], "") + "..."
		}
		text.WriteString("\n    " + line)
	}
	return text.String()
}
