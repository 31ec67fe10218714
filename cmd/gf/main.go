// Command gf runs and compiles Python scripts that use Graphfold, and describes and converts data files. docs/command-line.md describes it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/version"
	"github.com/graphfold/graphfold/python"
)

const exitUsage = 2

// interruptGrace is how long a script has after Ctrl-C, for its finally blocks
// or for a compilation, which cannot be stopped.
const interruptGrace = 1500 * time.Millisecond

// An exit ends a command with a status, after printing its cause if it has one.
// Any other error from a command is wrong usage.
type exit struct {
	status int
	cause  error
}

func (e exit) Error() string { return fmt.Sprintf("exit status %d", e.status) }

func failure(cause error) error {
	if errors.Is(cause, context.Canceled) {
		return exit{python.ExitInterrupted, errors.New("interrupted")}
	}
	return exit{python.ExitFailure, cause}
}

// unplaced drops the place in this program from a mistake of its user's.
func unplaced(err error) error {
	if mistake, ok := errors.AsType[*fold.Error](err); ok {
		return errors.New(mistake.Message)
	}
	return err
}

func main() { os.Exit(execute(interruptible())) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "gf", Short: "Graphfold compiles and runs message passing on graphs",
		Example: `  gf info edges.csv                         see how a file is read
  gf run examples/pagerank.py edges.csv     run a script on it
  gf doctor                                 check this machine`,
		Version: version.Number, SilenceErrors: true, SilenceUsage: true,
		RunE: func(*cobra.Command, []string) error { return errors.New("name a command, as in `gf run SCRIPT`") },
	}
	root.SetVersionTemplate("gf {{.Version}}\n")
	root.AddCommand(runCommand(), buildCommand(), infoCommand(), convertCommand(), doctorCommand(), cacheCommand(), versionCommand())
	addProgress(root)
	addCompletion(root)
	refuseUnknownTopics(root)
	return root
}

// refuseUnknownTopics makes `gf help` of no command wrong usage, where cobra would succeed.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		if command.Name() == "help" {
			command.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		}
	}
}

func execute(ctx context.Context) int {
	command, err := rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return python.ExitSuccess
	}
	end, ok := errors.AsType[exit](err)
	if !ok {
		end = exit{exitUsage, fmt.Errorf("%w\nRun `%s --help` for usage", err, command.CommandPath())}
	}
	if end.cause != nil {
		fmt.Fprintln(os.Stderr, "gf:", end.cause)
	}
	return end.status
}

// interruptible returns a context that Ctrl-C ends. The process exits on a
// second Ctrl-C, or if it is still there after the grace period.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		cancel()
		select {
		case <-interrupts:
		case <-time.After(interruptGrace):
		}
		fmt.Fprintln(os.Stderr, "gf: interrupted")
		os.Exit(python.ExitInterrupted)
	}()
	return ctx
}
