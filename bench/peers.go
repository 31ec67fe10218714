package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

//go:embed *.py
var peersSource embed.FS

// peers is the Python process that runs MKL and PyTorch. It is stopped between
// requests, since their idle threads spin and would take our cores.
type peers struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

// A request times each peer; with a folder it first loads the workload saved there.
type request struct {
	Folder string  `json:"folder"`
	Model  string  `json:"model"`
	Train  bool    `json:"train"`
	Cutoff float64 `json:"cutoff"`
	Peer   string  `json:"peer"`
	// Cold asks for the time of the very first call.
	Cold          bool    `json:"cold"`
	Repeats       int     `json:"repeats"`
	SampleSeconds float64 `json:"sample_seconds"`
	TurnSeconds   float64 `json:"turn_seconds"`
}

func (w workload) request(folder string) request {
	return request{folder, w.model.name, w.train, w.model.cutoff, w.peer, w.cold, *repeats, sampleTime.Seconds(), turnTime.Seconds()}
}

// startPeers runs the scripts from a new folder inside the given one, since PyG reads the source of its layers.
func startPeers(folder string, env ...string) (*peers, error) {
	scripts, err := os.MkdirTemp(folder, "peers")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(scripts, peersSource); err != nil {
		return nil, err
	}
	process := exec.Command(*python, filepath.Join(scripts, "serve.py"))
	process.Stderr = os.Stderr
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	process.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") }),
		fmt.Sprint("OMP_NUM_THREADS=", *threads), fmt.Sprint("MKL_NUM_THREADS=", *threads),
		"THP_MEM_ALLOC_ENABLE=1", // PyTorch then puts its results on huge pages.
	)
	process.Env = append(process.Env, env...)
	requests, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &peers{process, requests, json.NewDecoder(answers)}, process.Start()
}

// ask returns the seconds of each call, by peer.
func (p *peers) ask(r request) (map[string][]float64, error) {
	if err := errors.Join(p.process.Process.Signal(syscall.SIGCONT), json.NewEncoder(p.requests).Encode(r)); err != nil {
		return nil, err
	}
	var times map[string][]float64
	if err := p.answers.Decode(&times); err != nil {
		return nil, fmt.Errorf("the peers' process failed: %w", err)
	}
	return times, p.process.Process.Signal(syscall.SIGSTOP)
}

func (p *peers) close() {
	_ = p.process.Process.Kill() // It may have ended already.
	_ = p.process.Wait()
}
