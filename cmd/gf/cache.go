package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/graphfold/graphfold/internal/store"
)

func cacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "cache", Short: "Show the kernel cache on disk", Args: cobra.NoArgs,
		Example: "  gf cache\n  GF_CACHE_DIR=kernels gf cache clear",
		RunE:    onStore(showCache),
	}
	command.AddCommand(&cobra.Command{
		Use: "clear", Short: "Remove the entries of the kernel cache, and no other file", Args: cobra.NoArgs,
		RunE: onStore(clearCache),
	})
	return command
}

// onStore serves a cache that is turned off too, so that it can still be cleared.
func onStore(run func(*store.Store) error) func(*cobra.Command, []string) error {
	return func(*cobra.Command, []string) error {
		s, err := store.Configured()
		if err == nil && s == nil {
			err = errors.New("there is no cache folder: set GF_CACHE_DIR or HOME")
		}
		if err == nil {
			err = run(s)
		}
		if err != nil {
			return failure(unplaced(err))
		}
		return nil
	}
}

func showCache(s *store.Store) error {
	inUse, err := store.Default()
	if err != nil {
		return err
	}
	entries, err := s.Entries()
	if err != nil {
		return err
	}
	fmt.Printf("%-12s %s\n", "folder", s.Dir)
	if inUse == nil {
		fmt.Printf("%-12s %s\n", "state", "off, since GF_CACHE=off")
	}
	kinds := map[store.Kind][]store.Entry{}
	for _, e := range entries {
		kinds[e.Kind] = append(kinds[e.Kind], e)
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		fmt.Printf("%-12s %s\n", kind, summarize(kinds[kind]))
	}
	fmt.Printf("%-12s %s of at most %d MiB\n", "total", summarize(entries), s.Limit>>20)
	return nil
}

func clearCache(s *store.Store) error {
	entries, err := s.Clear()
	if err == nil {
		fmt.Printf("removed %s, from %s\n", summarize(entries), s.Dir)
	}
	return err
}

func summarize(entries []store.Entry) string {
	var bytes int64
	for _, e := range entries {
		bytes += e.Bytes
	}
	noun := "entries"
	if len(entries) == 1 {
		noun = "entry"
	}
	return fmt.Sprintf("%d %s, %.2f MiB", len(entries), noun, float64(bytes)/(1<<20))
}

// describeCache is the checkup. Programs run without a cache, so only a malformed setting fails it.
func describeCache(context.Context) (string, error) {
	s, err := store.Default()
	if s == nil {
		return "off: GF_CACHE=off, or neither GF_CACHE_DIR nor HOME is set", err
	}
	entries, err := s.Entries()
	if err != nil {
		return "off: " + err.Error(), nil
	}
	return summarize(entries) + ", in " + s.Dir, nil
}
