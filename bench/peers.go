package main

import (
	_ "embed"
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

//go:embed peers.py
var peersSource []byte

// peers is the Python process that runs MKL and PyTorch. It is stopped between
// requests, since their idle threads spin and would take our cores.
type peers struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

// A request times each peer; with a folder it first loads the workload saved there.
type request struct {
	Folder  string `json:"folder"`
	Model   string `json:"model"`
	Train   bool   `json:"train"`
	Repeats int    `json:"repeats"`
}

func startPeers(python, folder string, threads int) (*peers, error) {
	script := filepath.Join(folder, "peers.py") // PyG reads the source of its layers.
	if err := os.WriteFile(script, peersSource, 0o666); err != nil {
		return nil, err
	}
	process := exec.Command(python, script)
	process.Stderr = os.Stderr
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	process.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") }),
		fmt.Sprint("OMP_NUM_THREADS=", threads), fmt.Sprint("MKL_NUM_THREADS=", threads),
		"THP_MEM_ALLOC_ENABLE=1", // PyTorch then puts its results on huge pages.
	)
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
