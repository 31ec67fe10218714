package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/fold/dataio"
	"github.com/graphfold/graphfold/internal/progress"
)

type convertFlags struct {
	memory, spillDir, dtype string
	undirected              bool
}

func convertCommand() *cobra.Command {
	var flags convertFlags
	command := &cobra.Command{
		Use:   "convert [flags] FILE STORE",
		Short: "Make a store of a graph file of any size",
		Long:  "Make a store, which gf.Graph.open opens, of any file that gf.io.read_graph reads. It replaces an older store, and nothing else.",
		Example: `  gf convert --undirected edges.txt.gz roads.store
  gf convert --memory 512MiB --dtype float64 matrix.mtx matrix.store`,
		RunE: flags.run,
	}
	set := command.Flags()
	set.StringVar(&flags.memory, "memory", "2GiB", "keep within this `SIZE` of memory, such as 512MiB or 8GB")
	set.StringVar(&flags.spillDir, "spill-dir", "", "put what does not fit into `DIR` (default TMPDIR, or /var/tmp)")
	set.BoolVar(&flags.undirected, "undirected", false, "add the reverse of every edge but self loops")
	set.StringVar(&flags.dtype, "dtype", "float32", "store the weights in this `TYPE`: float32 or float64")
	completeWith(command, "dtype", "float32", "float64")
	completeFolder(command, "spill-dir")
	return command
}

func (f *convertFlags) run(command *cobra.Command, args []string) error {
	if len(args) != 2 {
		return errors.New("name the graph file, and then the store to make")
	}
	bytes, err := fold.ParseSize(f.memory)
	if err != nil {
		return fmt.Errorf("--memory: %w", unplaced(err))
	}
	options := dataio.ConvertOptions{GraphOptions: dataio.GraphOptions{Undirected: f.undirected}}
	if options.DType = map[string]fold.DType{"float32": fold.Float32, "float64": fold.Float64}[f.dtype]; options.DType == 0 {
		return fmt.Errorf("--dtype is %q; it must be float32 or float64", f.dtype)
	}
	budget, err := fold.NewBudget(bytes, f.spillDir)
	if err != nil {
		return failure(fmt.Errorf("--spill-dir: %w", err))
	}
	ctx := command.Context()
	stages := progress.Stages{Context: ctx}
	options.Progress = stages.Report
	err = dataio.Convert(fold.WithOptions(ctx, fold.Options{Budget: budget}), args[0], args[1], options)
	if stages.Done(); err != nil {
		return failure(err)
	}
	g, err := fold.OpenGraph(context.WithoutCancel(ctx), args[1])
	if err == nil {
		_, err = fmt.Printf("%s: %s\n", args[1], g)
	}
	if err != nil {
		return failure(unplaced(err))
	}
	return nil
}
