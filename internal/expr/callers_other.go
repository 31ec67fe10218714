//go:build !amd64

package expr

import "runtime"

func findCallers(into *callers) { runtime.Callers(4, into[:]) }
